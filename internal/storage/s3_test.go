package storage_test

import (
	"bytes"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
)

// guardS3 returns a file that holds "rows", in a bucket whose requests are first shown to guard. It may refuse one as S3 would.
func guardS3(t *testing.T, guard func(r *http.Request) (status int, code string)) (path string) {
	path = storage.Join(st.S3(t), "file")
	st.Write(t, path, "rows")
	emulator, err := url.Parse(os.Getenv("AWS_ENDPOINT_URL"))
	st.Must(t, err)
	var turn sync.Mutex
	t.Setenv("AWS_ENDPOINT_URL", st.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		turn.Lock()
		defer turn.Unlock()
		if status, code := guard(r); status != 0 {
			_, _ = io.Copy(io.Discard, r.Body)
			w.WriteHeader(status)
			fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
			return
		}
		httputil.NewSingleHostReverseProxy(emulator).ServeHTTP(w, r)
	})).URL)
	return path
}

func TestRejectedCredentialsAreNamedAndDoNotBlockAPublicBucket(t *testing.T) {
	for _, c := range []struct {
		status      int
		code, words string
	}{{http.StatusBadRequest, "ExpiredToken", "have expired"}, {http.StatusForbidden, "InvalidAccessKeyId", "not valid"}} {
		path := guardS3(t, func(r *http.Request) (int, string) {
			if r.Header.Get("Authorization") != "" {
				return c.status, c.code
			} else if strings.Contains(r.URL.String(), "private") {
				return http.StatusForbidden, "AccessDenied"
			}
			return 0, ""
		})
		st.Equal(t, st.Read(t, path), "rows")
		files, err := storage.Expand(t.Context(), storage.Dir(path))
		st.Must(t, err)
		st.Equal(t, len(files), 1)
		st.Equal(t, errors.Is(failEveryWay(t, path+"-private", c.words, false), fs.ErrPermission), true)
	}
}

func TestAnExpiredSignOnIsNamedAndDoesNotBlockAPublicBucket(t *testing.T) {
	path := guardS3(t, func(r *http.Request) (int, string) {
		if strings.Contains(r.URL.String(), "private") {
			return http.StatusForbidden, "AccessDenied"
		}
		return 0, ""
	})
	home := t.TempDir()
	const profile = "[default]\nsso_start_url=start\nsso_region=us-east-1\nsso_account_id=1\nsso_role_name=r\n"
	st.Write(t, filepath.Join(home, "config"), profile)
	// The token's file is named by the SHA-1 of the start URL.
	st.Must(t, os.MkdirAll(filepath.Join(home, ".aws/sso/cache"), 0o700))
	st.Write(t, filepath.Join(home, ".aws/sso/cache/2b020927d3c6eb407223a1baa3d6ce3597a3f88d.json"), `{"accessToken":"t","expiresAt":"2020-01-01T00:00:00Z"}`)
	t.Setenv("HOME", home)
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(home, "config"))
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	st.Equal(t, st.Read(t, path), "rows")
	_ = failEveryWay(t, path+"-private", "have expired", false)
}

func TestRequesterPays(t *testing.T) {
	path := guardS3(t, func(r *http.Request) (int, string) {
		if r.Header.Get("X-Amz-Request-Payer") != "requester" || !strings.Contains(r.Header.Get("Authorization"), "x-amz-request-payer") {
			return http.StatusForbidden, "AccessDenied"
		}
		return 0, ""
	})
	_ = failEveryWay(t, path, "access denied", false)
	t.Setenv("AWS_REQUEST_PAYER", "yes")
	_ = failEveryWay(t, path, "must be requester", false)
	t.Setenv("AWS_REQUEST_PAYER", "requester")
	st.Equal(t, st.Read(t, path), "rows")
	st.Must(t, storage.WriteFile(t.Context(), path, noise(largeFile)))
	st.Must(t, storage.RemoveAll(t.Context(), storage.Dir(path)))
}

func TestDamagedUploadsAreSentAgain(t *testing.T) {
	puts := 0
	path := guardS3(t, func(r *http.Request) (int, string) {
		if r.Method != http.MethodPut {
			return 0, ""
		}
		body, _ := io.ReadAll(r.Body)
		puts++
		body[0] += byte(puts % 2)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if sum, given := md5.Sum(body), r.Header.Get("Content-Md5"); given != "" && given != base64.StdEncoding.EncodeToString(sum[:]) {
			return http.StatusBadRequest, "BadDigest"
		}
		return 0, ""
	})
	for _, data := range [][]byte{noise(10), noise(largeFile)} {
		st.Must(t, storage.WriteFile(t.Context(), path, data))
		st.Equal(t, st.Read(t, path) == string(data), true)
	}
}

func TestACrossedUploadStartsAgain(t *testing.T) {
	spoilt, toSpoil := map[string]bool{}, 1
	path := guardS3(t, func(r *http.Request) (int, string) {
		id := r.URL.Query().Get("uploadId")
		if r.Method == http.MethodPost && id != "" && (spoilt[id] || len(spoilt) < toSpoil) {
			spoilt[id] = true
			return http.StatusConflict, "ConditionalRequestConflict"
		}
		return 0, ""
	})
	data := noise(largeFile)
	_, err := storage.Put(t.Context(), path+"2", storage.PutOptions{IfAbsent: true}, storage.Bytes(data))
	st.Must(t, err)
	st.Equal(t, len(spoilt), 1)
	st.Equal(t, st.Read(t, path+"2") == string(data), true)

	toSpoil = 100
	_, err = storage.Put(t.Context(), path+"3", storage.PutOptions{IfAbsent: true}, storage.Bytes(data))
	st.Fails(t, err, "409", "run the job again")
}

func TestFolderMarkersAreSkipped(t *testing.T) {
	root := st.S3(t)
	for _, name := range []string{"sky/night_$folder$", "sky/night/a.csv"} {
		st.Write(t, storage.Join(root, name), "")
	}
	for _, input := range []string{"sky", "sky/*"} {
		files, err := storage.Expand(t.Context(), storage.Join(root, input))
		st.Must(t, err)
		st.Equal(t, len(files), 1)
	}
}
