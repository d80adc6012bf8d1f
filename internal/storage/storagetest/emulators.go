package storagetest

import (
	"bytes"
	"encoding/hex"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/fsouza/fake-gcs-server/fakestorage"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// pageSize is small so that every test pages its listings.
const pageSize = 3

// GCSServer starts a GCS emulator with one empty bucket.
func GCSServer(t testing.TB) *Server {
	isolate(t)
	var fake *fakestorage.Server
	server := Serve(t, emulate("maxResults", func(w http.ResponseWriter, r *http.Request) { fake.HTTPHandler().ServeHTTP(w, r) }))
	host := strings.TrimPrefix(server.URL, "http://")
	fake, err := fakestorage.NewServerWithOptions(fakestorage.Options{NoListener: true, Scheme: "http", ExternalURL: server.URL, PublicHost: host})
	Must(t, err)
	bucket := newBucketName()
	fake.CreateBucketWithOpts(fakestorage.CreateBucketOpts{Name: bucket})
	t.Setenv("STORAGE_EMULATOR_HOST", host)
	server.URL = "gs://" + bucket
	return server
}

// S3Server starts an S3 emulator with one empty bucket.
func S3Server(t testing.TB) *Server {
	isolate(t)
	store, bucket := s3mem.New(), newBucketName()
	Must(t, store.CreateBucket(bucket))
	fake := gofakes3.New(store).Server()
	server := Serve(t, emulate("max-keys", func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && !conditionHolds(store, r) {
			w.WriteHeader(http.StatusPreconditionFailed)
			return
		}
		fake.ServeHTTP(w, r)
	}))
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	server.URL = "s3://" + bucket
	return server
}

// conditionHolds adds S3's conditional writes, which gofakes3 lacks.
func conditionHolds(store *s3mem.Backend, r *http.Request) bool {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	object, err := store.HeadObject(bucket, key)
	if want := r.Header.Get("If-Match"); want != "" {
		return err == nil && want == strconv.Quote(hex.EncodeToString(object.Hash))
	}
	return r.Header.Get("If-None-Match") == "" || err != nil
}

// emulate shortens pages, and takes whole requests one at a time so that each
// is atomic, as on the real service.
func emulate(pageParameter string, fake http.HandlerFunc) http.HandlerFunc {
	var turn sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		query := r.URL.Query()
		if asked, _ := strconv.Atoi(query.Get(pageParameter)); asked > pageSize {
			query.Set(pageParameter, strconv.Itoa(pageSize))
			r.URL.RawQuery = query.Encode()
		}
		turn.Lock()
		defer turn.Unlock()
		fake(w, r)
	}
}
