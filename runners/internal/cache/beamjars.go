package cache

import (
	"context"
	"crypto/sha256"
	_ "embed" // For the pom.
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

//go:embed pom.xml
var pom []byte

// BeamJars returns the jars of one of the pom's profiles ("flink", "spark" or
// "flink-job-server") with the runner for a release, such as "2.1" of Flink or "4"
// of Spark. Maven puts them in the user's cache on first use.
func BeamJars(ctx context.Context, profile, release string) ([]string, error) {
	name := fmt.Sprintf("beam-%s-%s-%.6x", profile, release, sha256.Sum256(pom))
	dir, err := Folder(name, func(dir string) error { return runMaven(ctx, profile, release, dir) })
	if err != nil {
		return nil, err
	}
	return JarsIn(dir)
}

var mavenError = regexp.MustCompile(`\[ERROR\] +([^\r\n]+)`)

func runMaven(ctx context.Context, profile, release, dir string) error {
	pomPath := filepath.Join(dir, "pom.xml")
	if err := os.WriteFile(pomPath, pom, 0o644); err != nil {
		return err
	}
	output, err := exec.CommandContext(ctx, "mvn", "--batch-mode", "--quiet", "--strict-checksums",
		"--file", pomPath, "--activate-profiles", profile, "-Drelease="+release, "-Djars="+dir).CombinedOutput()
	if err == nil {
		return nil
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("there is no mvn on PATH")
	}
	if line := mavenError.FindSubmatch(output); line != nil {
		return fmt.Errorf("mvn: %s", line[1])
	}
	return fmt.Errorf("mvn: %w", err)
}

// JarsIn returns the absolute paths of the jars in dir, and fails if it has none.
func JarsIn(dir string) ([]string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var jars []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".jar" {
			jars = append(jars, filepath.Join(dir, entry.Name()))
		}
	}
	if jars == nil {
		return nil, fmt.Errorf("%s holds no jars", dir)
	}
	return jars, nil
}
