package storage

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
)

// web reads single files over HTTP. It sends only GETs, because a signed URL is
// valid for one method and some servers refuse HEAD.
type web struct{}

// CheckWritable returns an error if path is on a kind of storage that is read-only.
func CheckWritable(path string) error {
	if IsWeb(path) {
		return describe("write", path, errReadOnly)
	}
	return nil
}

var webClient = sync.OnceValue(newHTTPClient)

// getRange returns a reply with the status 200, 206 or 416.
func getRange(ctx context.Context, url string, offset, length int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Range", byteRange(offset, length))
	request.Header.Set("Accept-Encoding", "identity")
	reply, err := webClient().Do(request)
	if err != nil {
		return nil, err
	}
	switch reply.StatusCode {
	case http.StatusOK, http.StatusPartialContent, http.StatusRequestedRangeNotSatisfiable:
		return reply, nil
	}
	reply.Body.Close()
	return nil, statusCause(reply.StatusCode, "")
}

func webVersion(reply *http.Response) string {
	return cmp.Or(reply.Header.Get("ETag"), reply.Header.Get("Last-Modified"))
}

// probe describes url. Where the server has no ranges it also returns a copy of the file.
func probe(ctx context.Context, url string) (download, error) {
	return retry(ctx, "get", url, func() (download, error) {
		reply, err := getRange(ctx, url, 0, 1)
		if err != nil {
			return download{}, err
		}
		defer reply.Body.Close()
		if reply.StatusCode == http.StatusOK {
			return downloads.get(url+" "+webVersion(reply), func() (download, error) { return save(url, reply) })
		}
		_, _ = io.CopyN(io.Discard, reply.Body, 2) // a body that is read to its end leaves the connection for the next request
		entry := Entry{Path: url, Version: webVersion(reply)}
		if reply.StatusCode == http.StatusPartialContent { // else not even one byte exists
			_, total, _ := strings.Cut(reply.Header.Get("Content-Range"), "/")
			if entry.Size, err = strconv.ParseInt(total, 10, 64); err != nil {
				return download{}, errors.New("the server does not tell the file's size; download it first")
			}
		}
		return download{entry: entry}, nil
	})
}

// A download is a remote file's description and, if it had to be fetched whole,
// a nameless temporary file that lasts as long as the process.
type download struct {
	entry Entry
	file  *os.File
}

// downloads lets all the splits of a file share one transfer.
var downloads memo[download]

func save(url string, reply *http.Response) (download, error) {
	file, err := os.CreateTemp("", "skybeam-download-")
	if err != nil {
		return download{}, err
	}
	_ = os.Remove(file.Name()) // Windows refuses, and leaves it to the system's clean-up
	digest := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, digest), reply.Body)
	if err != nil {
		file.Close()
		return download{}, err
	}
	version := cmp.Or(webVersion(reply), hex.EncodeToString(digest.Sum(nil)))
	return download{Entry{Path: url, Size: size, Version: version}, file}, nil
}

// sharedFile is a download, which others may still be reading.
type sharedFile struct {
	io.ReaderAt
	entry Entry
}

func (sharedFile) Close() error { return nil }

func (web) stat(ctx context.Context, url string) (Entry, error) {
	found, err := probe(ctx, url)
	return found.entry, err
}

func (web) open(ctx context.Context, url string) (File, error) {
	found, err := probe(ctx, url)
	if err != nil {
		return nil, err
	}
	if found.file != nil {
		return sharedFile{found.file, found.entry}, nil
	}
	return newRemoteFile(ctx, found.entry, func(ctx context.Context, offset, length int64) (io.ReadCloser, string, error) {
		reply, err := getRange(ctx, url, offset, length)
		if err != nil {
			return nil, "", err
		}
		// A server may answer a range that covers the file with the whole file.
		whole := offset == 0 && reply.StatusCode == http.StatusOK
		if !whole && !strings.HasPrefix(reply.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)) {
			reply.Body.Close()
			return nil, "", &cause{text: "the server did not send the range asked for", transient: true}
		}
		return reply.Body, webVersion(reply), nil
	})
}

func (web) list(_ context.Context, url, _ string) ([]Entry, error) {
	return nil, describe("list", url, errors.New("http and https have no folders; name a file"))
}

func (web) create(_ context.Context, url string) (Writer, error) {
	return nil, CheckWritable(url)
}

func (web) prepare(_ context.Context, url string, _ PutOptions, _ func(io.Writer) error) (*Pending, error) {
	return nil, CheckWritable(url)
}

func (web) adopt(_ context.Context, _, url string) error { return CheckWritable(url) }

func (web) mkdirAll(_ context.Context, url string) error { return CheckWritable(url) }

func (web) removeAll(_ context.Context, url string) error { return CheckWritable(url) }
