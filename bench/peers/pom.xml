<?xml version="1.0" encoding="UTF-8"?>
<!-- The tools that `make bench-peers` runs, one profile for each class path. Nothing is built from this. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>reweave</groupId>
  <artifactId>peers</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <fray.version>0.9.2</fray.version>
    <lincheck.version>3.7</lincheck.version>
  </properties>

  <profiles>
    <profile>
      <id>fray</id>
      <dependencies>
        <dependency>
          <groupId>org.pastalab.fray</groupId>
          <artifactId>fray-core</artifactId>
          <version>${fray.version}</version>
        </dependency>
        <dependency>
          <groupId>org.pastalab.fray</groupId>
          <artifactId>fray-jvmti-linux-x8664</artifactId>
          <version>${fray.version}</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>fray-jlink</id>
      <dependencies>
        <dependency>
          <groupId>org.pastalab.fray.instrumentation</groupId>
          <artifactId>fray-instrumentation-jdk</artifactId>
          <version>${fray.version}</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>lincheck</id>
      <dependencies>
        <dependency>
          <groupId>org.jetbrains.lincheck</groupId>
          <artifactId>lincheck</artifactId>
          <version>${lincheck.version}</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
