#!/bin/bash
# What the tests of build tools share. They work on a copy of an example, with reweave's state kept beside it.
# shellcheck disable=SC2034 # The scripts that source this one use its variables.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_STATE_HOME=$work/state XDG_CACHE_HOME=$work/cache
log=$work/log

# Downloads are kept from one run to the next, and apart from the user's own.
repository=$root/build/integration/$(basename "$0")-repository/.m2/repository
"$root/junit/install-jar" "$root/build/lib/reweave-junit.jar" "$repository" >/dev/null

export MAVEN_OPTS=-XX:TieredStopAtLevel=1 GRADLE_USER_HOME=$root/build/integration/.gradle
mvn=(mvn --batch-mode --no-transfer-progress -Dmaven.repo.local="$repository")
gradle=("$root/build/integration/gradle/bin/gradle" --no-daemon --console=plain
    -Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1 -Dmaven.repo.local="$repository")
search=(-Dreweave.seed=1 -Dreweave.jobs=1 -Dreweave.no-shrink -Dreweave.schedules=40)

# It runs on a JDK of this machine, so it needs none of its own.
install_gradle() {
    "$root/scripts/conda-tool" "$root/build/integration/gradle" --no-deps gradle=9
    JAVA_HOME=$("$root/scripts/find-jdks" | sed -n 1p)
    export JAVA_HOME
}

fail() {
    cat "$log"
    echo "FAILED: $*" >&2
    exit 1
}

# Usage: expect STATUS COMMAND...
expect() {
    local status=0
    echo "${*:2}"
    timeout 300 "${@:2}" >"$log" 2>&1 </dev/null || status=$?
    ((status == $1)) || fail "the status is $status, not $1"
}

says() {
    grep -qF -- "$1" "$log" || fail "the output lacks: $1"
}

# Runs the command that the last output gave for a schedule, and expects the failure again.
replays() {
    local command
    read -ra command < <(sed -n "s/.*replay it with: \(.*$1\)$/\1/p" "$log") || fail "no command replays $1"
    expect 1 "${command[@]}"
    says "and reproduced $2"
}

# JaCoCo's data names each class that has run.
covers() {
    grep -qaF "$2" "$1" || fail "$1 has no coverage of $2"
}

enter_copy_of() {
    rm -rf "$work/project"
    cp -r "$root/examples/java/$1" "$work/project"
    cd "$work/project" || exit
}
