# Copy this to .github/workflows/. It explores a Maven project's tests on four runners, and merges their reports.
# Set the repository variable REWEAVE_REPOSITORY to the OWNER/NAME that holds reweave's source.
name: reweave

on: [push, pull_request]

permissions:
  contents: read

env:
  TESTS: com.acme.BankTest com.acme.CacheTest

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.REWEAVE_REPOSITORY }}
      - run: scripts/install-packages junit && make -j"$(nproc)"
      # An artifact would lose the file modes.
      - run: tar -cf reweave.tar -C build bin lib -C ../scripts install-packages find-jdks
      - uses: actions/upload-artifact@v4
        with:
          name: reweave
          path: reweave.tar

  explore:
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      # A shard that is cancelled leaves no report.
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: actions/download-artifact@v4
        with:
          name: reweave
          path: ${{ runner.temp }}
      - run: cd "$RUNNER_TEMP" && tar -xf reweave.tar && ./install-packages junit
      - run: mvn -B test-compile dependency:build-classpath -Dmdep.outputFile=target/class-path
      - name: Explore
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # The merge gives the verdict.
        continue-on-error: true
        run: |
          read -ra tests <<<"$TESTS"
          mkdir -p "reports/$SHARD"
          "$RUNNER_TEMP/bin/reweave" test --time 60 --seed "$GITHUB_RUN_NUMBER" --shard "$SHARD/$SHARDS" \
            --output-dir "reports/$SHARD" --junit-xml "reports/$SHARD/report.xml" \
            -cp "target/test-classes:target/classes:$(cat target/class-path)" "${tests[@]}"
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: reports
          overwrite: true

  merge:
    needs: explore
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: reweave
          path: ${{ runner.temp }}
      - run: cd "$RUNNER_TEMP" && tar -xf reweave.tar && ./install-packages junit
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: reports
          merge-multiple: true
      - run: |
          "$RUNNER_TEMP/bin/reweave" merge reports/*/report.xml --junit-xml reports/merged.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports
          overwrite: true
