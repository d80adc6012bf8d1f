package runners

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/schema/option"
)

// workerBinary is how a job's nodes start this program as their worker.
type workerBinary struct {
	command string
	env     map[string]string
	copy    string // The copy of this binary made for the job, if any.
	shipped bool   // Spark must carry the copy to its executors.
}

func provideWorker(o Options, staging string) (workerBinary, error) {
	w := workerBinary{env: map[string]string{}}
	sharedFolder := filepath.IsAbs(staging)
	var err error
	switch {
	case o.WorkerPath != "":
		w.command = o.WorkerPath
		if sharedFolder {
			w.env[stagingVariable] = staging
		}
		w.env[buildVariable], err = buildIdentity()
	case sharedFolder:
		w.copy, err = copyExecutable(staging)
		w.command = w.copy
	case o.Name == sparkName && o.Master != "":
		w.copy, err = copyExecutable(os.TempDir())
		w.command, w.shipped = "./"+filepath.Base(w.copy), true
	default:
		return w, option.Errorf("the nodes cannot run this program from %s; install it on each, and give %s", staging, option.WorkerPath)
	}
	if err != nil {
		return w, fmt.Errorf("cannot prepare the worker binary: %w", err)
	}
	return w, nil
}

func (w workerBinary) remove() {
	if w.copy != "" {
		os.Remove(w.copy)
	}
}

// environmentConfig describes w in the JSON of Beam's process environment.
func (w workerBinary) environmentConfig() string {
	config, _ := json.Marshal(map[string]any{"command": w.command, "env": w.env}) // Strings always encode.
	return string(config)
}

var (
	// A job server passes on only the innermost exception, which names no program.
	cannotRunProgram = regexp.MustCompile(`(?:Cannot run program ".*|^(?:java.io.IOException: )?)error=(\d+), ([^\r\n]+)`)
	diedAtStart      = regexp.MustCompile(`Process died with exit code (\d+)`)
)

// startFailure returns an error if a runner's trace shows that the nodes cannot
// start this worker, which no retry will cure.
func (w workerBinary) startFailure(trace string) error {
	if match := cannotRunProgram.FindStringSubmatch(trace); match != nil {
		const noSuchFile, permissionDenied = "2", "13" // Others, such as ENOMEM, may pass.
		switch errno, reason := match[1], strings.ToLower(match[2]); {
		case errno == noSuchFile && w.copy != "":
			return stagingUnseen(filepath.Dir(w.copy))
		case errno == noSuchFile || errno == permissionDenied:
			return option.Errorf("the nodes cannot run %s: %s; install this program on each, and give its path as %s", w.command, reason, option.WorkerPath)
		}
	}
	if match := diedAtStart.FindStringSubmatch(trace); match != nil {
		switch status, _ := strconv.Atoi(match[1]); status {
		case exitOtherBuild:
			return fmt.Errorf("%s on the nodes is another build than this program; install the same one on both", w.command)
		case exitStagingUnseen:
			return stagingUnseen(w.env[stagingVariable])
		case 0, 2, 126, 127: // Another program, or a shell's verdict on a foreign binary.
			return option.Errorf("%s does not start as a worker on the nodes (exit status %d); give %s a build of this program for their system",
				w.command, status, option.WorkerPath)
		}
	}
	return nil
}

// failure is the one-line error for a runner's trace of a failed job.
func (w workerBinary) failure(trace string) error {
	if err := w.startFailure(trace); err != nil {
		return err
	}
	cause := rootCause(trace)
	switch {
	case strings.Contains(trace, bundleFailed):
		return errors.New(cause)
	case strings.HasPrefix(cause, "CANCELLED: "): // gRPC's word for a peer that has gone.
		return option.Errorf("a worker died on every attempt; if the nodes ran out of memory, lower %s", option.Memory)
	}
	return fmt.Errorf("the job failed: %s", cause)
}

func stagingUnseen(folder string) error {
	return option.Errorf("the nodes cannot see %s; give %s a folder that they share with this machine", folder, option.Staging)
}

// buildIdentity is equal for two binaries that may work on one job: builds of the
// same version or clean commit, for any system, or else identical files.
func buildIdentity() (string, error) {
	if info, ok := debug.ReadBuildInfo(); ok {
		if version := info.Main.Version; strings.HasPrefix(version, "v") && !strings.HasSuffix(version, "+dirty") {
			return info.Path + "@" + version, nil
		}
	}
	hash := sha256.New()
	err := readExecutable(hash)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}

func copyExecutable(dir string) (path string, err error) {
	file, err := os.CreateTemp(dir, "skybeam-worker-")
	if err != nil {
		return "", err
	}
	// The nodes may run as another user.
	if err := errors.Join(readExecutable(file), file.Chmod(0o755), file.Close()); err != nil {
		os.Remove(file.Name())
		return "", plainError(err)
	}
	return file.Name(), nil
}

func readExecutable(to io.Writer) (err error) {
	path := "/proc/self/exe" // Still this build after an upgrade has replaced the file.
	if runtime.GOOS != "linux" {
		if path, err = os.Executable(); err != nil {
			return err
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
