package storage

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ErrConflict reports that the condition of a Put did not hold.
var ErrConflict = errors.New("another writer got there first")

var (
	// errNoBucket is not fs.ErrNotExist, which would make a mistyped bucket an empty folder.
	errNoBucket = errors.New("the bucket does not exist")
	errReadOnly = errors.New("http and https are read-only")
	errIsFolder = errors.New("is a folder")
	errChanged  = errors.New("the file was replaced while it was being read")
)

// Transient reports whether a retry of the whole task might get past err: a
// busy server, a cut connection or a stale NFS handle, but not a refusal.
func Transient(err error) bool {
	c, ok := errors.AsType[*cause](err)
	return ok && c.transient || errors.Is(err, syscall.ESTALE)
}

// A cause is a remote failure in our own words. Client libraries' messages run
// to many lines and can quote signed URLs.
type cause struct {
	text      string
	is        error
	transient bool
	// busy says that the server is throttling. retryAfter is how long it asks us to wait, if it says.
	busy       bool
	retryAfter time.Duration
}

func (c *cause) Error() string { return c.text }
func (c *cause) Unwrap() error { return c.is }

// replyCause is statusCause for a reply.
func replyCause(reply *http.Response, detail string) error {
	return statusCause(reply.StatusCode, reply.Header, detail)
}

// retryAfter reads that header, which has seconds or a date by the server's clock.
func retryAfter(header http.Header) time.Duration {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	then, _ := http.ParseTime(header.Get("Retry-After")) // without one, a time long past
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(then.Sub(now), 0)
}

// statusCause explains an HTTP status. detail is the service's own word for it, if any.
func statusCause(status int, header http.Header, detail string) error {
	text := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
	if detail != "" && detail != strings.ReplaceAll(http.StatusText(status), " ", "") {
		text += ", " + detail
	}
	switch status {
	case http.StatusNotFound, http.StatusGone:
		return fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return &cause{text: "access denied (" + text + ")", is: fs.ErrPermission}
	case http.StatusPreconditionFailed:
		return ErrConflict
	case http.StatusInsufficientStorage:
		return syscall.ENOSPC
	case http.StatusRequestTimeout:
		return &cause{text: text, transient: true}
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		wait := retryAfter(header)
		if wait > 0 {
			text += fmt.Sprintf("; the server asks for a wait of %s", wait)
		}
		return &cause{text: text, transient: true, busy: true, retryAfter: wait}
	}
	return &cause{text: text, transient: status >= 500 && status != http.StatusNotImplemented}
}

// withoutCredentials adds the likely reason to a refusal.
func withoutCredentials(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w, and no working credentials were found", err)
	}
	return err
}

// networkCause explains an error that came with no reply, or half of one. It
// returns other errors as they are.
func networkCause(err error) error {
	if _, explained := errors.AsType[*cause](err); explained || err == nil {
		return err
	}
	urlErr, sent := errors.AsType[*url.Error](err)
	if sent {
		err = urlErr.Err // without the URL
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return &cause{text: fmt.Sprintf("cannot reach %s: %s", dns.Name, dns.Err), transient: !dns.IsNotFound}
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || sent && urlErr.Op == "parse" {
		return err
	}
	op, onSocket := errors.AsType[*net.OpError](err)
	switch {
	case onSocket && op.Op == "dial":
		return &cause{text: fmt.Sprintf("cannot reach %v: %v", op.Addr, op.Err), transient: true}
	case onSocket && op.Timeout(), errors.Is(err, context.DeadlineExceeded):
		return errStalled
	case onSocket, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return &cause{text: "the connection was cut", transient: true}
	case sent:
		return &cause{text: err.Error(), transient: true}
	}
	return err
}

var errStalled = &cause{text: "the server stopped answering", transient: true}

// describe makes err one line that names the path.
func describe(op, path string, err error) error {
	if err == nil {
		return nil
	}
	if line, _, more := strings.Cut(err.Error(), "\n"); more {
		err = &cause{text: line, is: err, transient: Transient(err)}
	}
	return &fs.PathError{Op: op, Path: Redact(path), Err: err}
}
