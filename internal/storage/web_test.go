package storage_test

import (
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
)

func TestWebServers(t *testing.T) {
	for name, serve := range map[string]func(http.ResponseWriter, *http.Request, []byte){
		"ranges": func(w http.ResponseWriter, r *http.Request, data []byte) {
			http.ServeContent(w, r, "", time.Unix(1e9, 0), bytes.NewReader(data))
		},
		"no ranges, length or date": func(w http.ResponseWriter, _ *http.Request, data []byte) { _, _ = w.Write(data) },
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string][]byte{"/large": noise(3 << 20), "/empty": {}}
			server := st.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if data, ok := files[r.URL.Path]; ok && r.Method == http.MethodGet && r.URL.RawQuery == "key=*" {
					serve(w, r, data)
				} else {
					http.NotFound(w, r)
				}
			})).Inject(st.Flaky())

			url := server.URL + "/large?key=*"
			found, err := storage.Expand(t.Context(), url)
			st.Must(t, err)
			if len(found) != 1 || found[0].Path != url || found[0].Size != 3<<20 || found[0].Version == "" {
				t.Errorf("found %+v", found)
			}
			checkRanges(t, url, files["/large"])
			st.Equal(t, st.Read(t, server.URL+"/empty?key=*"), "")
			_, err = storage.Expand(t.Context(), server.URL+"/none")
			st.Equal(t, errors.Is(err, fs.ErrNotExist), true)
			st.Fails(t, storage.WriteFile(t.Context(), url, nil), "read-only")
		})
	}
}

func TestErrorsKeepSecrets(t *testing.T) {
	server := st.Serve(t, nil)
	signed := strings.Replace(server.URL, "://", "://user:secret@", 1) + "/file?signature=secret"
	check := func(url, cause string) {
		t.Helper()
		_, err := storage.Open(t.Context(), url)
		st.Fails(t, err, server.URL+"/file", cause)
		if strings.Contains(err.Error(), "secret") {
			t.Errorf("error %q tells a secret", err)
		}
	}
	server.Inject(st.Always(http.StatusForbidden))
	check(signed, "access denied")
	server.Inject(st.Always(st.CutRequest))
	check(signed, "cut")
	check(signed+"\x00", "invalid")
	server.Stop()
	check(signed, "cannot reach")
}
