package storage

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v4"
)

// patience is the one retry policy of remote storage. No attempt starts after giveUp and a silent one ends
// after stall, so a failure is known within 30 s. A server that says that it is busy is not failing: it is tried
// until throttled has passed, or as it asks until compute has, which is also how long it may take to make its answer.
var patience = struct {
	attempts                  int
	firstPause, giveUp, stall time.Duration
	throttled, compute        time.Duration
}{
	attempts: 8, firstPause: 50 * time.Millisecond, giveUp: 15 * time.Second, stall: 10 * time.Second,
	throttled: 90 * time.Second, compute: 10 * time.Minute,
}

// pauses is the patience of one request, as a backoff.BackOff.
type pauses struct {
	*backoff.ExponentialBackOff
	latest   error
	failures int // since the server was last busy, at busyAt
	busyAt   time.Duration
}

func (p *pauses) NextBackOff() time.Duration {
	pause, spent := p.ExponentialBackOff.NextBackOff(), p.GetElapsedTime()
	c, _ := errors.AsType[*cause](p.latest)
	if c == nil || !c.busy {
		p.failures++
		if p.failures >= patience.attempts || spent+pause > p.busyAt+patience.giveUp {
			return backoff.Stop
		}
		return pause
	}
	pause = max(pause, c.retryAfter)
	if spent > patience.throttled && c.retryAfter == 0 || spent+pause > patience.compute {
		return backoff.Stop
	}
	p.failures, p.busyAt = 0, spent+pause
	return pause
}

// retry repeats attempt while its error is transient, and describes the last.
func retry[T any](ctx context.Context, op, path string, attempt func() (T, error)) (T, error) {
	p := &pauses{ExponentialBackOff: backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(patience.firstPause),
		backoff.WithMultiplier(2),
		backoff.WithMaxInterval(patience.giveUp/2),
		backoff.WithMaxElapsedTime(0),
	)}
	result, err := backoff.RetryWithData(func() (T, error) {
		result, err := attempt()
		p.latest = networkCause(err)
		if err != nil && !Transient(p.latest) {
			return result, backoff.Permanent(p.latest)
		}
		return result, p.latest
	}, backoff.WithContext(p, ctx))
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

// tuneTransport makes a transport fail on so much silence, however long a live transfer takes.
func tuneTransport(t *http.Transport, silence time.Duration) {
	t.TLSHandshakeTimeout = patience.stall
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatientConn{conn, silence}, nil
	}
	// With HTTP/1 each request has a connection, and so a deadline, of its own.
	t.Protocols = new(http.Protocols)
	t.Protocols.SetHTTP1(true)
	if t.TLSClientConfig != nil {
		t.TLSClientConfig.NextProtos = nil
	}
	t.IdleConnTimeout = patience.stall / 2
	t.MaxIdleConns, t.MaxIdleConnsPerHost = 0, 16*parallelRequests // each lane of a worker makes requests side by side
}

func newHTTPClient() *http.Client { return clientWith(patience.stall) }

func clientWith(silence time.Duration) *http.Client {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment}
	tuneTransport(transport, silence)
	return &http.Client{Transport: transport}
}

// An impatientConn fails once no byte has moved either way for as long as silence.
type impatientConn struct {
	net.Conn
	silence time.Duration
}

func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence)) // if this fails, so does the read
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (written int, err error) {
	const step = 64 << 10 // so that a large write on a slow link counts as moving
	for written < len(p) && err == nil {
		_ = c.SetDeadline(time.Now().Add(c.silence))
		var n int
		n, err = c.Conn.Write(p[written:min(written+step, len(p))])
		written += n
	}
	return written, err
}
