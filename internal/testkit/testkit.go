// Package testkit is what the tests of several packages share.
package testkit

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// Root returns the top folder of the project.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Shared returns the path of a file of real data, or skips the test if that data is not beside the project.
// In CI it fails the test instead.
func Shared(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(Root(), "..", "shared", "data")
	if _, err := os.Stat(dir); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("the real data in ../shared/data is not here")
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// Stored returns the path of a file in testdata/stored.
func Stored(name string) string {
	return filepath.Join(Root(), "testdata", "stored", filepath.FromSlash(name))
}

// EachStored runs test on the folder of what each earlier commit wrote.
func EachStored(t *testing.T, test func(t *testing.T, dir string)) {
	for _, commit := range []string{"20f0650"} {
		t.Run(commit, func(t *testing.T) { test(t, Stored(commit)) })
	}
}

// Must stops the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var build = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(Root(), "bin") + string(filepath.Separator)
	cmd := exec.Command("go", "build", "-tags", "disable_grpc_modules", "-o", dir, "./cmd/skybeam")
	cmd.Dir = Root()
	if text, err := cmd.CombinedOutput(); err != nil {
		return "", errors.Join(err, errors.New(string(text)))
	}
	return exec.LookPath(dir + "skybeam")
})

// Command returns the skybeam command with these arguments, building it if need be.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	path, err := build()
	Must(t, err)
	return exec.Command(path, args...)
}

// Outcome is how a command ended.
type Outcome struct {
	Status         int
	Stdout, Stderr string
	State          *os.ProcessState
}

// Start starts a command, and returns what waits for its end.
func Start(t testing.TB, cmd *exec.Cmd) (wait func() Outcome) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	cmd.Stderr = &stderr
	Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	return func() Outcome {
		_ = cmd.Wait() // the status says the same
		return Outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String(), cmd.ProcessState}
	}
}

// Run runs skybeam, however it ends.
func Run(t testing.TB, args ...string) Outcome {
	t.Helper()
	return Start(t, Command(t, args...))()
}

// Succeed runs skybeam, and stops the test if it fails.
func Succeed(t testing.TB, args ...string) Outcome {
	t.Helper()
	out := Run(t, args...)
	if out.Status != 0 {
		t.Fatalf("skybeam %v: status %d: %s", args, out.Status, out.Stderr)
	}
	return out
}
