package lease

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
)

var quick = timing{renew: 50 * time.Millisecond, poll: 20 * time.Millisecond, lapse: time.Second, abandon: time.Hour}

func acquire(t *testing.T, periods timing, parent string) *Lease {
	t.Helper()
	l, err := periods.acquire(t.Context(), parent)
	st.Must(t, err)
	t.Cleanup(func() { st.Must(t, l.Release()) })
	return l
}

func exists(t *testing.T, path string) bool {
	_, err := storage.Stat(t.Context(), path)
	return err == nil
}

func awaitLapse(ctx context.Context, t *testing.T) {
	t.Helper()
	select {
	case <-ctx.Done():
		st.Equal(t, context.Cause(ctx), ErrLapsed)
	case <-time.After(10 * time.Second):
		t.Error("the lease never lapsed")
	}
}

func TestLifeOfALease(t *testing.T) {
	st.Each(t, func(t *testing.T, root string) {
		parent := storage.Join(root, "new", "parent")
		ctx, cancel := context.WithCancel(t.Context())
		l, err := quick.acquire(ctx, parent)
		st.Must(t, err)
		cancel()
		st.Write(t, storage.Join(l.Dir(), "pack"), "rows")
		st.Must(t, acquire(t, quick, parent).Release())
		st.Equal(t, st.Names(t, parent), storage.Base(l.Dir()))

		watched, stop := quick.watch(t.Context(), l.Dir())
		defer stop()
		time.Sleep(quick.lapse + 4*quick.renew)
		st.Must(t, watched.Err())

		st.Must(t, l.Release())
		st.Equal(t, st.Names(t, parent), "")
		awaitLapse(watched, t)
	})
}

func TestWatchEndsWithoutRenewals(t *testing.T) {
	l := acquire(t, standard, t.TempDir())
	watched, stop := timing{poll: time.Millisecond, lapse: 50 * time.Millisecond}.watch(t.Context(), l.Dir())
	defer stop()
	awaitLapse(watched, t)

	watched, stop = Watch(t.Context(), l.Dir()) // a restarted worker
	st.Equal(t, errors.Is(context.Cause(watched), ErrLapsed), true)
	stop()

	watched, stop = Watch(t.Context(), acquire(t, standard, t.TempDir()).Dir())
	stop()
	st.Equal(t, errors.Is(context.Cause(watched), ErrLapsed), false)
}

func TestOtherHostsFoldersAreClearedOnlyWhenOld(t *testing.T) {
	st.Each(t, func(t *testing.T, root string) {
		leased, orphan := ".skybeam-0123456789abcdef", ".skybeam-fedcba9876543210"
		st.Write(t, storage.Join(root, leased, leaseName), `{"locked_on":"another host"}`)
		st.Write(t, storage.Join(root, leased, lockName), "")
		st.Write(t, storage.Join(root, orphan, "pack"), "")
		st.Write(t, storage.Join(root, ".skybeam-notes", "mine"), "")
		st.Must(t, acquire(t, standard, root).Release())
		st.Equal(t, st.Names(t, root), leased+" "+orphan+" .skybeam-notes")

		impatient := standard
		impatient.abandon = -2 * time.Second // below any clock's resolution
		st.Must(t, acquire(t, impatient, root).Release())
		st.Equal(t, st.Names(t, root), ".skybeam-notes")
	})
}

func TestOnlyAKilledLauncherLosesItsLocalFolder(t *testing.T) {
	const parentVariable = "SKYBEAM_TEST_LEASE_PARENT"
	if parent := os.Getenv(parentVariable); parent != "" {
		fmt.Println(acquire(t, standard, parent).Dir())
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	parent := t.TempDir()
	launcher := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	launcher.Env = append(os.Environ(), parentVariable+"="+parent)
	_, err := launcher.StdinPipe()
	st.Must(t, err)
	stdout, err := launcher.StdoutPipe()
	st.Must(t, err)
	st.Must(t, launcher.Start())
	dir, err := bufio.NewReader(stdout).ReadString('\n')
	st.Must(t, err)
	dir = strings.TrimSpace(dir)

	// As after a night's sleep.
	yesterday := time.Now().Add(-24 * time.Hour)
	for _, name := range []string{leaseName, lockName, "."} {
		st.Must(t, os.Chtimes(filepath.Join(dir, name), yesterday, yesterday))
	}
	acquire(t, standard, parent)
	st.Equal(t, exists(t, dir), true)

	st.Write(t, filepath.Join(dir, "fresh pack"), "")
	st.Must(t, launcher.Process.Kill())
	_ = launcher.Wait()
	acquire(t, standard, parent)
	st.Equal(t, exists(t, dir), false)
}

func TestJobsThatStartTogetherKeepTheirFolders(t *testing.T) {
	parent := t.TempDir()
	var jobs sync.WaitGroup
	for range 8 {
		jobs.Go(func() {
			for range 25 {
				l, err := Acquire(t.Context(), parent)
				if err == nil {
					err = errors.Join(storage.WriteFile(t.Context(), filepath.Join(l.Dir(), "pack"), nil), l.Release())
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	jobs.Wait()
	st.Equal(t, st.Names(t, parent), "")
}
