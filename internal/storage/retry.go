package storage

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v4"
)

// patience is the one retry policy of remote storage. No attempt starts after
// giveUp and a silent one ends after stall, so a failure is known within 30 s.
var patience = struct {
	attempts                  int
	firstPause, giveUp, stall time.Duration
}{attempts: 8, firstPause: 50 * time.Millisecond, giveUp: 15 * time.Second, stall: 10 * time.Second}

// retry repeats attempt while its error is transient, and describes the last.
func retry[T any](ctx context.Context, op, path string, attempt func() (T, error)) (T, error) {
	pauses := backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(patience.firstPause),
		backoff.WithMultiplier(2),
		backoff.WithMaxElapsedTime(patience.giveUp),
	)
	result, err := backoff.RetryWithData(func() (T, error) {
		result, err := attempt()
		err = networkCause(err)
		if err != nil && !Transient(err) {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithContext(backoff.WithMaxRetries(pauses, uint64(patience.attempts-1)), ctx))
	if err != nil && ctx.Err() != nil {
		return result, context.Cause(ctx)
	}
	return result, describe(op, path, err)
}

// retryDo is retry for an attempt with no result.
func retryDo(ctx context.Context, op, path string, attempt func() error) error {
	_, err := retry(ctx, op, path, func() (struct{}, error) { return struct{}{}, attempt() })
	return err
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	return (&net.Dialer{Timeout: patience.stall}).DialContext(ctx, network, address)
}

// tuneTransport makes a transport fail on silence, however long a live transfer takes.
func tuneTransport(t *http.Transport) {
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatientConn{conn}, nil
	}
	// With HTTP/1 each request has a connection, and so a deadline, of its own.
	t.Protocols = new(http.Protocols)
	t.Protocols.SetHTTP1(true)
	if t.TLSClientConfig != nil {
		t.TLSClientConfig.NextProtos = nil
	}
	t.IdleConnTimeout = patience.stall / 2
	t.MaxIdleConnsPerHost = parallelRequests
}

func newHTTPClient() *http.Client {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment}
	tuneTransport(transport)
	return &http.Client{Transport: transport}
}

// An impatientConn fails once no byte has moved either way for patience.stall.
type impatientConn struct{ net.Conn }

func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(patience.stall)) // if this fails, so does the read
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (written int, err error) {
	const step = 64 << 10 // so that a large write on a slow link counts as moving
	for written < len(p) && err == nil {
		_ = c.SetDeadline(time.Now().Add(patience.stall))
		var n int
		n, err = c.Conn.Write(p[written:min(written+step, len(p))])
		written += n
	}
	return written, err
}
