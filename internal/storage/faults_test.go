package storage_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
)

func TestFlakyStoresGiveTheRightAnswers(t *testing.T) {
	st.EachObjectStore(t, func(t *testing.T, server *st.Server) {
		server.Inject(st.Flaky())
		for i, test := range []func(*testing.T, string){testMissing, testList, testExpand, testRanges, testPut, testAdopt, testRemoveAll} {
			test(t, storage.Join(server.URL, fmt.Sprint(i)))
		}
	})
}

// failEveryWay checks that each kind of request on path fails with the cause.
func failEveryWay(t *testing.T, path, cause string, transient bool) (last error) {
	t.Helper()
	ctx := t.Context()
	errs := make(chan error)
	requests := []func() error{
		func() error { _, err := storage.Expand(ctx, path); return err },
		func() error { _, err := storage.List(ctx, path); return err },
		func() error { _, err := storage.ReadFile(ctx, path); return err },
		func() error { return storage.WriteFile(ctx, path, []byte("small")) },
		func() error { return storage.WriteFile(ctx, path, make([]byte, largeFile)) },
		func() error { return storage.RemoveAll(ctx, path) },
	}
	for _, request := range requests {
		go func() { errs <- request() }()
	}
	for range requests {
		last = <-errs
		st.Fails(t, last, path, cause)
		if storage.Transient(last) != transient || errors.Is(last, fs.ErrNotExist) {
			t.Errorf("%v: transient is %v, or it passes for a missing file", last, !transient)
		}
	}
	return last
}

func TestLastingFaultsAreExplained(t *testing.T) {
	st.EachObjectStore(t, func(t *testing.T, server *st.Server) {
		_ = failEveryWay(t, server.URL+"-misspelt/file", "bucket does not exist", false)

		path := storage.Join(server.URL, "file")
		server.Inject(st.Always(http.StatusForbidden))
		st.Equal(t, errors.Is(failEveryWay(t, path, "access denied", false), fs.ErrPermission), true)
		for fault, cause := range map[st.Fault]string{http.StatusServiceUnavailable: "503", st.Hang: "stopped answering"} {
			server.Inject(st.Always(fault))
			_ = failEveryWay(t, path, cause, true)
		}
		server.Stop()
		_ = failEveryWay(t, path, "cannot reach 127.0.0.1", true)
	})
}

func TestUnreachableNameNode(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", t.TempDir())
	server := st.Serve(t, nil)
	server.Stop()
	path := strings.Replace(server.URL, "http", "hdfs", 1) + "/file"
	_, err := storage.Stat(t.Context(), path)
	st.Fails(t, err, path, "no available namenodes")
}

func TestCancelEndsAHungRequest(t *testing.T) {
	st.EachObjectStore(t, func(t *testing.T, server *st.Server) {
		ctx, cancel := context.WithCancelCause(t.Context())
		reason := errors.New("interrupted")
		server.Inject(func(*http.Request) st.Fault { cancel(reason); return st.Hang })
		_, err := storage.List(ctx, server.URL)
		st.Equal(t, err, reason)
	})
}

func TestPublicBucketsNeedNoCredentials(t *testing.T) {
	st.EachObjectStore(t, func(t *testing.T, server *st.Server) {
		path := storage.Join(server.URL, "public")
		st.Write(t, path, "rows")
		t.Setenv("AWS_ACCESS_KEY_ID", "")
		server.Inject(func(r *http.Request) st.Fault {
			if r.Header.Get("Authorization") != "" || r.Method != http.MethodGet && r.Method != http.MethodHead {
				return http.StatusForbidden
			}
			return st.None
		})
		st.Equal(t, st.Read(t, path), "rows")
		st.Fails(t, storage.WriteFile(t.Context(), path, nil), "access denied", "no working credentials")
	})
}

func TestS3FollowsABucketToItsRegion(t *testing.T) {
	st.S3(t) // for its isolation
	server := st.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "0")
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-west-2/") {
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-2")
			w.WriteHeader(http.StatusMovedPermanently)
		}
	}))
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	_, err := storage.Stat(t.Context(), "s3://bucket/file")
	st.Must(t, err)
}

func TestAReplacedFileIsNeverMixedIn(t *testing.T) {
	st.EachRemote(t, func(t *testing.T, root string) {
		path := storage.Join(root, "file")
		st.Write(t, path, "old")
		f, err := storage.Open(t.Context(), path)
		st.Must(t, err)
		defer f.Close()
		st.Write(t, path, "new")
		_, err = f.ReadAt(make([]byte, 3), 0)
		st.Fails(t, err, path, "replaced")
	})
}

func TestInterleavedPagesTakeOneRequestEach(t *testing.T) {
	const columns, pages, header, page = 4, 5, 4 << 10, 400 << 10
	server := st.S3Server(t)
	path, data := storage.Join(server.URL, "table"), noise(columns*pages*(header+page))
	create(t, path, data)
	f, err := storage.Open(t.Context(), path)
	st.Must(t, err)
	defer f.Close()
	var requests atomic.Int64
	server.Inject(func(*http.Request) st.Fault { requests.Add(1); return st.None })
	got := make([]byte, len(data))
	for p := range pages {
		for c := range columns {
			at := (c*pages + p) * (header + page)
			for _, size := range []int{header, page} {
				_, err := f.ReadAt(got[at:at+size], int64(at))
				st.Must(t, err)
				at += size
			}
		}
	}
	st.Equal(t, string(got) == string(data), true)
	if n := requests.Load(); n > columns*(pages+1) {
		t.Errorf("%d requests for %d pages", n, columns*pages)
	}
}
