package testkit

import (
	"iter"
	"os"
	"runtime"
	"strings"
	"testing"
)

// `make test-long` sets this variable, and runs only the tests that call Long, Rounds or Size.
// It finds them by reading the source, so the call must be in the Test function itself.
const longVariable = "SKYBEAM_LONG_TESTS"

// Long skips a test or subtest, except in `make test-long`.
func Long(t testing.TB) {
	t.Helper()
	if !isLong() {
		t.Skip("make test-long runs this")
	}
}

// Rounds yields the seeds or case numbers of a sweep: those below quick in
// `make test`, and the rest, from quick up to all, in `make test-long`.
func Rounds(quick, all int) iter.Seq[int] {
	first, end := 0, quick
	if isLong() {
		first, end = quick, all
	}
	return func(yield func(int) bool) {
		for round := first; round < end; round++ {
			if !yield(round) {
				return
			}
		}
	}
}

// Size returns quick in `make test`, and long in `make test-long`.
func Size[T any](quick, long T) T {
	if isLong() {
		return long
	}
	return quick
}

func isLong() bool {
	if pc, _, _, _ := runtime.Caller(2); !strings.Contains(runtime.FuncForPC(pc).Name(), ".Test") {
		panic("call Long, Rounds or Size in the Test function itself, or make test-long will not find it")
	}
	return os.Getenv(longVariable) == "1"
}
