package storagetest

import (
	"context"
	_ "embed"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/skybeam-project/skybeam/internal/storage"
)

//go:embed hdfs-pom.xml
var hadoopPom []byte

// HDFS starts a real NameNode and DataNode on loopback, and returns the URL of
// an empty folder. It needs Java and Maven, and skips the test unless
// SKYBEAM_CLUSTER_TESTS is 1.
func HDFS(t testing.TB) string {
	if os.Getenv("SKYBEAM_CLUSTER_TESTS") != "1" {
		t.Skip("set SKYBEAM_CLUSTER_TESTS=1 to test on a real HDFS, which needs Java and Maven")
	}
	t.Setenv("HADOOP_CONF_DIR", t.TempDir()) // not the user's cluster
	dir, address := t.TempDir(), freeAddress(t)
	writeHadoopSite(t, dir, address)
	classPath := dir + string(filepath.ListSeparator) + resolveHadoop(t, dir)
	log, err := os.Create(filepath.Join(dir, "hadoop.log"))
	Must(t, err)
	t.Cleanup(func() { log.Close() })
	java := func(class string, args ...string) *exec.Cmd {
		options := []string{"-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath, "org.apache.hadoop.hdfs.server." + class}
		cmd := exec.CommandContext(t.Context(), "java", append(options, args...)...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
		return cmd
	}
	check := func(err error) {
		if err != nil {
			t.Fatalf("starting HDFS: %v\n%s", err, Read(t, log.Name()))
		}
	}

	check(java("namenode.NameNode", "-format", "-nonInteractive").Run())
	for _, node := range []*exec.Cmd{java("namenode.NameNode"), java("datanode.DataNode")} {
		check(node.Start())
		t.Cleanup(func() { _ = node.Wait() }) // the end of t.Context kills it
	}
	root := "hdfs://" + address
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	check(backoff.Retry(func() error { return storage.WriteFile(ctx, root+"/ready", []byte("yes")) },
		backoff.WithContext(backoff.NewConstantBackOff(250*time.Millisecond), ctx)))
	check(storage.MkdirAll(ctx, root+"/test"))
	return root + "/test"
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// resolveHadoop returns the class path of the jars, which Maven keeps in its cache.
func resolveHadoop(t testing.TB, dir string) string {
	Must(t, os.WriteFile(filepath.Join(dir, "pom.xml"), hadoopPom, 0o666))
	maven := exec.CommandContext(t.Context(), "mvn", "--quiet", "--batch-mode",
		"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath", "-Dmdep.outputFile=classpath")
	maven.Dir = dir
	if output, err := maven.CombinedOutput(); err != nil {
		t.Fatalf("resolving Hadoop's jars: %v\n%s", err, output)
	}
	return Read(t, filepath.Join(dir, "classpath"))
}

func writeHadoopSite(t testing.TB, dir, address string) {
	const anyPort = "127.0.0.1:0"
	var site strings.Builder
	for name, value := range map[string]string{
		"fs.defaultFS":              "hdfs://" + address,
		"hadoop.tmp.dir":            dir,
		"dfs.namenode.http-address": anyPort,
		"dfs.datanode.address":      anyPort,
		"dfs.datanode.http.address": anyPort,
		"dfs.datanode.ipc.address":  anyPort,
		"dfs.datanode.hostname":     "127.0.0.1",
		"dfs.replication":           "1",
		"dfs.blocksize":             "4m", // so that test files span blocks
		"dfs.ls.limit":              fmt.Sprint(pageSize),
	} {
		fmt.Fprintf(&site, "<property><name>%s</name><value>%s</value></property>\n", name, value)
	}
	// Hadoop reads HDFS's defaults, which listen on every interface, between these two.
	for _, name := range []string{"core-site.xml", "hdfs-site.xml"} {
		Write(t, filepath.Join(dir, name), "<configuration>\n"+site.String()+"</configuration>\n")
	}
}
