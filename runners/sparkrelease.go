package runners

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/skybeam-project/skybeam/schema/option"
)

func findSparkSubmit() (string, error) {
	if home := os.Getenv("SPARK_HOME"); home != "" {
		if path, err := exec.LookPath(filepath.Join(home, "bin", "spark-submit")); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath("spark-submit")
	if err != nil {
		return "", option.Errorf("%s needs spark-submit; put it on PATH, or set SPARK_HOME", option.Runner.As("spark"))
	}
	return path, nil
}

var (
	sparkCoreJar = regexp.MustCompile(`^spark-core_(\d+\.\d+)-(.+)\.jar$`)
	sparkBanner  = regexp.MustCompile(`(?s)version (\d\S+)\s+\S*\s+Using Scala version (\d+\.\d+)`)
)

// sparkRelease returns the release that spark-submit belongs to, which is the
// driver's and so must be the executors'. A jar's name saves starting Java to ask.
func sparkRelease(ctx context.Context, sparkSubmit string) (release, error) {
	jars, _ := os.ReadDir(filepath.Join(filepath.Dir(sparkSubmit), "..", "jars")) // A wrapper script has none.
	for _, jar := range jars {
		if name := sparkCoreJar.FindStringSubmatch(jar.Name()); name != nil {
			return release{engine: sparkName, version: name[2], scala: name[1]}, nil
		}
	}
	output, _ := exec.CommandContext(ctx, sparkSubmit, "--version").CombinedOutput() // The output says why it failed.
	banner := sparkBanner.FindStringSubmatch(string(output))
	if banner == nil {
		return release{}, fmt.Errorf("%s --version names no version of Spark: %s", sparkSubmit, rootCause(string(output)))
	}
	return release{engine: sparkName, version: banner[1], scala: banner[2]}, nil
}
