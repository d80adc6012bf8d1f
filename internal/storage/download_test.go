package storage_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
)

func TestAComputedFileIsFetchedOnceForEachJob(t *testing.T) {
	for name, send := range map[string]func(w http.ResponseWriter, r *http.Request, n int64, text string){
		"a changing date": func(w http.ResponseWriter, _ *http.Request, n int64, text string) {
			w.Header().Set("Last-Modified", time.Unix(1e9+n, 0).UTC().Format(http.TimeFormat))
			fmt.Fprint(w, text)
		},
		"a fixed date": func(w http.ResponseWriter, _ *http.Request, _ int64, text string) {
			w.Header().Set("Last-Modified", time.Unix(1e9, 0).UTC().Format(http.TimeFormat))
			fmt.Fprint(w, text)
		},
		"ranges of what was just made": func(w http.ResponseWriter, r *http.Request, _ int64, text string) {
			http.ServeContent(w, r, "", time.Now(), strings.NewReader(text))
		},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int64
			url := st.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				n := requests.Add(1)
				send(w, r, n, fmt.Sprint("answer ", n))
			})).URL + "/sync?query=1"
			for job := range int64(2) {
				ctx, want := storage.WithDownloads(t.Context()), fmt.Sprint("answer ", job+1)
				entry, err := storage.Stat(ctx, url)
				st.Must(t, err)
				text, err := storage.ReadFile(ctx, url)
				st.Must(t, err)
				st.Equal(t, string(text), want)

				// An open catalogue's requests have contexts of their own.
				runtime.GC()
				f, err := storage.Reopen(t.Context(), storage.Entry{Path: url, Size: entry.Size, Version: entry.Version})
				st.Must(t, err)
				text, err = io.ReadAll(io.NewSectionReader(f, 0, entry.Size))
				st.Must(t, err)
				st.Equal(t, string(text), want)
				st.Equal(t, requests.Load(), job+1)
				runtime.KeepAlive(entry)
			}
		})
	}
}

func TestAServerMayTakeLongToStart(t *testing.T) {
	t.Parallel()
	server := st.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(2200 * time.Millisecond) // past the silence that ends the reading of a range
		fmt.Fprint(w, "rows")
	}))
	st.Equal(t, st.Read(t, server.URL+"/slow"), "rows")
}

func TestThrottlingIsRiddenOut(t *testing.T) {
	t.Parallel()
	// serve refuses so many requests, and returns the shortest time between two.
	serve := func(ctx context.Context, refusals int, retryAfter func() string) (shortest time.Duration, err error) {
		var last time.Time
		shortest = time.Hour
		server := st.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			shortest, last = min(shortest, time.Since(last)), time.Now()
			if refusals > 0 {
				refusals--
				w.Header().Set("Retry-After", retryAfter())
				w.WriteHeader(http.StatusTooManyRequests)
			}
		}))
		_, err = storage.Stat(ctx, server.URL+"/file")
		server.Stop()
		return shortest, err
	}
	for name, header := range map[string]func() string{
		"seconds": func() string { return "1" },
		"a date":  func() string { return time.Now().Add(2 * time.Second).UTC().Format(http.TimeFormat) },
	} {
		// The wait is all the patience that these tests have for a failure.
		waited, err := serve(t.Context(), 1, header)
		st.Must(t, err)
		if waited < time.Second {
			t.Errorf("with %s, the next request came after %s", name, waited)
		}
	}
	_, err := serve(t.Context(), 8, func() string { return "" }) // as many as would end a failing request
	st.Must(t, err)
	_, err = serve(t.Context(), 1, func() string { return "86400" })
	st.Fails(t, err, "429", "a wait of 24h")
}
