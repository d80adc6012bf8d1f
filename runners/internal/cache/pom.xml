<?xml version="1.0" encoding="UTF-8"?>
<!--
  The jars that Beam's runners need on a stock cluster:

      mvn -f pom.xml -P flink -Drelease=2.1 -Djars=/absolute/folder      (or -P spark -Drelease=4)

  They are listed one by one, with no transitive dependencies. Beam's full set is
  180 jars, among them Google's credential libraries, which probe the network.
-->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>skybeam</groupId>
  <artifactId>beam-jars</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <properties>
    <!-- Package loopback corrects a class of this very version. From 2.79 on, it is not needed. -->
    <beam.version>2.77.0</beam.version>
  </properties>

  <build>
    <defaultGoal>dependency:copy</defaultGoal>
    <plugins><plugin>
      <artifactId>maven-dependency-plugin</artifactId>
      <version>3.8.1</version>
      <configuration>
        <outputDirectory>${jars}</outputDirectory>
        <artifactItems>
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-model-fn-execution</artifactId><version>${beam.version}</version></artifactItem>
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-model-job-management</artifactId><version>${beam.version}</version></artifactItem>
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-model-pipeline</artifactId><version>${beam.version}</version></artifactItem>
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-runners-core-java</artifactId><version>${beam.version}</version></artifactItem>
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-runners-java-fn-execution</artifactId><version>${beam.version}</version></artifactItem>
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-runners-java-job-service</artifactId><version>${beam.version}</version></artifactItem>
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-sdks-java-core</artifactId><version>${beam.version}</version></artifactItem>
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-sdks-java-harness</artifactId><version>${beam.version}</version></artifactItem>
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-vendor-grpc-1_69_0</artifactId><version>0.1</version></artifactItem>
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-vendor-guava-32_1_2-jre</artifactId><version>0.1</version></artifactItem>
          <artifactItem><groupId>args4j</groupId><artifactId>args4j</artifactId><version>2.33</version></artifactItem>
          <artifactItem><groupId>io.github.classgraph</groupId><artifactId>classgraph</artifactId><version>4.8.192</version></artifactItem>
          <artifactItem><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-api</artifactId><version>1.62.0</version></artifactItem>
          <artifactItem><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-common</artifactId><version>1.62.0</version></artifactItem>
          <artifactItem><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-context</artifactId><version>1.62.0</version></artifactItem>
          <artifactItem><groupId>joda-time</groupId><artifactId>joda-time</artifactId><version>2.14.0</version></artifactItem>
          <artifactItem><groupId>net.bytebuddy</groupId><artifactId>byte-buddy</artifactId><version>1.17.7</version></artifactItem>
          <artifactItem><groupId>org.jspecify</groupId><artifactId>jspecify</artifactId><version>1.0.0</version></artifactItem>
        </artifactItems>
      </configuration>
    </plugin></plugins>
  </build>

  <profiles>
    <profile>
      <id>flink</id>
      <properties><release>1.20</release></properties>
      <build><plugins><plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <configuration><artifactItems combine.children="append">
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-runners-flink-${release}</artifactId><version>${beam.version}</version></artifactItem>
          <artifactItem><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-annotations</artifactId><version>2.18.8</version></artifactItem>
          <artifactItem><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-core</artifactId><version>2.18.8</version></artifactItem>
          <artifactItem><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId><version>2.18.8</version></artifactItem>
          <artifactItem><groupId>com.google.code.gson</groupId><artifactId>gson</artifactId><version>2.13.2</version></artifactItem>
          <artifactItem><groupId>org.apache.commons</groupId><artifactId>commons-compress</artifactId><version>1.26.2</version></artifactItem>
          <artifactItem><groupId>org.apache.commons</groupId><artifactId>commons-lang3</artifactId><version>3.18.0</version></artifactItem>
          <artifactItem><groupId>org.xerial.snappy</groupId><artifactId>snappy-java</artifactId><version>1.1.10.4</version></artifactItem>
        </artifactItems></configuration>
      </plugin></plugins></build>
    </profile>
    <profile>
      <id>spark</id>
      <properties><release>3</release></properties>
      <build><plugins><plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <configuration><artifactItems combine.children="append">
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-runners-spark-${release}</artifactId><version>${beam.version}</version></artifactItem>
          <artifactItem><groupId>org.apache.beam</groupId><artifactId>beam-sdks-java-extensions-avro</artifactId><version>${beam.version}</version></artifactItem>
        </artifactItems></configuration>
      </plugin></plugins></build>
    </profile>
    <!-- The full set, for the tests that need a job server. -->
    <profile>
      <id>flink-job-server</id>
      <build><defaultGoal>dependency:copy-dependencies</defaultGoal></build>
      <dependencies>
        <dependency><groupId>org.apache.beam</groupId><artifactId>beam-runners-flink-${release}</artifactId><version>${beam.version}</version></dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
