package storage_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	st "github.com/skybeam-project/skybeam/internal/storage/storagetest"
)

// finishLosingTheReply finishes a file, and gives a fault to the first reply of each kind of write.
func finishLosingTheReply(t *testing.T, server *st.Server, path string, options storage.PutOptions, data []byte, fault st.Fault) (storage.Entry, error) {
	t.Helper()
	pending, err := storage.Prepare(t.Context(), path, options, storage.Bytes(data))
	st.Must(t, err)
	lost := map[string]bool{}
	server.Inject(func(r *http.Request) st.Fault {
		kind := r.Method + r.Header.Get("Content-Range")
		if r.Method == http.MethodGet || r.Method == http.MethodHead || lost[kind] {
			return st.None
		}
		lost[kind] = true
		return fault
	})
	entry, err := pending.Finish()
	server.Inject(nil)
	st.Equal(t, len(lost) > 0, true)
	return entry, err
}

func TestALostReplyIsNotAnotherWriter(t *testing.T) {
	st.EachObjectStore(t, func(t *testing.T, server *st.Server) {
		random := rand.NewChaCha8([32]byte{})
		for i, size := range []int{0, 100, largeFile, 200, largeFile + 1} {
			path, options := storage.Join(server.URL, fmt.Sprint(i)), storage.PutOptions{IfAbsent: true}
			for _, fault := range []st.Fault{st.DropReply, st.CutReply} {
				data := make([]byte, size+int(fault))
				_, _ = random.Read(data)
				put, err := finishLosingTheReply(t, server, path, options, data, fault)
				st.Must(t, err)
				stored, err := storage.Stat(t.Context(), path)
				st.Must(t, err)
				st.Equal(t, put.Version, stored.Version)
				st.Equal(t, st.Read(t, path) == string(data), true)
				options = storage.PutOptions{IfVersion: put.Version}
			}
		}
	})
}

func TestAnotherWriterOfTheSameBytesIsAConflict(t *testing.T) {
	st.EachObjectStore(t, func(t *testing.T, server *st.Server) {
		path := storage.Join(server.URL, "out")
		st.Write(t, path, "same")
		_, err := finishLosingTheReply(t, server, path, storage.PutOptions{IfAbsent: true}, []byte("same"), st.DropReply)
		st.Equal(t, errors.Is(err, storage.ErrConflict), true)
	})
}

func TestAConflictThatCannotBeConfirmedIsNotReportedAsOne(t *testing.T) {
	st.EachObjectStore(t, func(t *testing.T, server *st.Server) {
		first := true
		server.Inject(func(r *http.Request) st.Fault {
			switch {
			case r.Method == http.MethodGet || r.Method == http.MethodHead:
				return http.StatusForbidden
			case first:
				first = false
				return st.DropReply
			}
			return st.None
		})
		_, err := storage.Put(t.Context(), storage.Join(server.URL, "out"), storage.PutOptions{IfAbsent: true}, storage.Bytes([]byte("rows")))
		st.Fails(t, err, "confirm the write", "access denied")
	})
}
