package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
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

var (
	webClient = sync.OnceValue(newHTTPClient)
	// patientClient is for a server that may have to compute its answer. It waits no longer for a connection.
	patientClient = sync.OnceValue(func() *http.Client { return clientWith(patience.compute) })
)

// getRange returns a reply with the status 200, 206 or 416.
func getRange(ctx context.Context, client *http.Client, url, span string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Range", span)
	request.Header.Set("Accept-Encoding", "identity")
	reply, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	switch reply.StatusCode {
	case http.StatusOK, http.StatusPartialContent, http.StatusRequestedRangeNotSatisfiable:
		return reply, nil
	}
	reply.Body.Close()
	return nil, Refusal(reply)
}

func webVersion(reply *http.Response) string {
	return cmp.Or(reply.Header.Get("ETag"), reply.Header.Get("Last-Modified"))
}

// probe describes url by asking for a span of it. It downloads a file that cannot be read by ranges.
func probe(ctx context.Context, url, span string) (Entry, error) {
	return downloadOnce(ctx, url, func() (Entry, error) {
		return retry(ctx, "get", url, func() (Entry, error) { return probeOnce(ctx, url, span) })
	})
}

const (
	firstByte = "bytes=0-0"
	allBytes  = "bytes=0-"
)

func probeOnce(ctx context.Context, url, span string) (Entry, error) {
	start := time.Now()
	reply, err := getRange(ctx, patientClient(), url, span)
	if err != nil {
		return Entry{}, err
	}
	defer reply.Body.Close()
	entry := Entry{Path: url, Version: webVersion(reply)}
	switch reply.StatusCode {
	case http.StatusOK:
		return save(url, reply.Body)
	case http.StatusPartialContent: // else not even one byte exists
		_, total, _ := strings.Cut(reply.Header.Get("Content-Range"), "/")
		if entry.Size, err = strconv.ParseInt(total, 10, 64); err != nil {
			return Entry{}, errors.New("the server does not tell the file's size; download it first")
		}
		isWhole := reply.Header.Get("Content-Range") == fmt.Sprintf("bytes 0-%d/%d", entry.Size-1, entry.Size)
		if span == allBytes && isWhole && isComputed(reply, time.Since(start)) {
			return save(url, reply.Body)
		}
	}
	_, _ = io.CopyN(io.Discard, reply.Body, 2) // a body that is read to its end leaves the connection for the next request
	return entry, nil
}

// isComputed reports whether a reply that took so long may have been made for its request, so that the next range would be of another.
func isComputed(reply *http.Response, took time.Duration) bool {
	const rounding = 2 * time.Second
	modified, err := http.ParseTime(reply.Header.Get("Last-Modified"))
	now, _ := http.ParseTime(reply.Header.Get("Date"))
	return webVersion(reply) == "" || err == nil && now.Sub(modified).Abs() <= took+rounding
}

func (web) stat(ctx context.Context, url string) (Entry, error) {
	if strings.HasPrefix(locate(url).query, "?") { // it may be computed, and must then come whole from this one request
		return probe(ctx, url, allBytes)
	}
	return probe(ctx, url, firstByte)
}

func (web) open(ctx context.Context, url string) (File, error) {
	entry, err := probe(ctx, url, firstByte)
	if err != nil {
		return nil, err
	}
	if entry.IsDownload() {
		return sharedFile{entry}, nil
	}
	return newRemoteFile(ctx, entry, func(ctx context.Context, offset, length int64) (io.ReadCloser, string, error) {
		reply, err := getRange(ctx, webClient(), url, byteRange(offset, length))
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
