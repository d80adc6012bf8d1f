//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/storage/storagetest"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

func upload(t *testing.T, root, path string) string {
	t.Helper()
	to := storage.Join(root, filepath.Base(path))
	storagetest.Write(t, to, readFile(t, path))
	return to
}

// linesAt returns the sorted rows of a Parquet file or folder on any storage.
func linesAt(t *testing.T, path string) []string {
	t.Helper()
	files, err := publish.Files(t.Context(), path)
	testkit.Must(t, err)
	var all testkit.Table
	for _, file := range files {
		all.Rows = append(all.Rows, testkit.ParseParquet(t, []byte(storagetest.Read(t, file.Path))).Rows...)
	}
	return all.Lines()
}

func localLines(t *testing.T, args ...string) []string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.parquet")
	testkit.Succeed(t, append(args, "-o", out)...)
	return linesAt(t, out)
}

// checkStorage matches with the inputs, the staging and the output all under root.
func checkStorage(t *testing.T, root, a, b string, want []string, flags ...string) {
	t.Helper()
	a, b = upload(t, root, a), upload(t, root, b)
	for _, out := range []string{storage.Join(root, "out.parquet"), storage.Join(root, "out") + "/"} {
		testkit.Succeed(t, append([]string{"match", a, b, "-o", out, "--memory", "16MiB"}, flags...)...)
		if got := linesAt(t, out); !slices.Equal(got, want) {
			t.Errorf("%s has %d rows that are not the local %d", out, len(got), len(want))
		}
	}
	if names := storagetest.Names(t, root); strings.Contains(names, ".skybeam") {
		t.Errorf("staging is left among %s", names)
	}
}

func TestEveryStorageGivesTheSameRows(t *testing.T) {
	a, b := makeSky(t)
	want := localLines(t, "match", a, b)
	storagetest.Each(t, func(t *testing.T, root string) { checkStorage(t, root, a, b, want) })
	for name, flaky := range map[string]func(testing.TB) string{"flaky GCS": storagetest.FlakyGCS, "flaky S3": storagetest.FlakyS3} {
		t.Run(name, func(t *testing.T) { checkStorage(t, flaky(t), a, b, want) })
	}
	t.Run("http", func(t *testing.T) {
		server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(a))))
		defer server.Close()
		if got := localLines(t, "match", server.URL+"/a.parquet", server.URL+"/b.parquet?token=secret"); !slices.Equal(got, want) {
			t.Errorf("got %d rows that are not the local %d", len(got), len(want))
		}
		out := testkit.Run(t, "match", a, server.URL+"/b.parquet?token=secret", "--ra2", "x")
		wantFailure(t, out, failed, "b.parquet")
		if strings.Contains(out.Stderr, "secret") {
			t.Errorf("the query is shown: %s", out.Stderr)
		}
	})
}

func TestMissingBucketIsOneLine(t *testing.T) {
	a, _ := makeSky(t, "--rows1", "10", "--rows2", "10")
	for _, root := range []string{storagetest.GCS(t), storagetest.S3(t)} {
		missing := root[:len("gs://")] + "no-such-bucket"
		wantFailure(t, testkit.Run(t, "match", a, missing+"/b.parquet"), failed, "no-such-bucket")
		wantFailure(t, testkit.Run(t, "match", a, a, "-o", missing+"/out/"), failed, "no-such-bucket")
	}
}
