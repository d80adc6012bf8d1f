package tap

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// job is what a service says of an asynchronous query (IVOA UWS 1.1).
type job struct {
	url     *url.URL
	ID      string `xml:"jobId"`
	Phase   string `xml:"phase"`
	Message string `xml:"errorSummary>message"`
}

// askAsJob is an asker for the asynchronous endpoint. It removes its job, however that ends.
func (s *service) askAsJob(ctx context.Context, form url.Values, read func(*http.Response) error) error {
	j, list := &job{}, s.url.JoinPath("async")
	if err := s.send(ctx, http.MethodPost, list, form, nil, j.update); err != nil {
		return err
	}
	if j.url.Path == list.Path { // it answered without the redirect
		j.url = list.JoinPath(j.ID)
	}
	j.url.RawQuery = s.url.RawQuery
	if j.url.Host != s.url.Host {
		j.url.RawQuery = "" // it may be a secret
	}
	defer s.remove(ctx, j.url)
	if err := s.await(ctx, j); err != nil {
		return err
	}
	return s.send(ctx, http.MethodGet, j.url.JoinPath("results", "result"), nil, nil, read)
}

func (j *job) update(reply *http.Response) error {
	if reply.StatusCode/100 != 2 {
		return refusalOf(reply)
	}
	j.url = cmp.Or(j.url, new(*reply.Request.URL))
	if err := decodeXML(reply.Body, j); err != nil || j.Phase == "" {
		return fmt.Errorf("%w: it did not describe the query's job", errBroken)
	}
	j.ID, j.Phase = strings.TrimSpace(j.ID), strings.TrimSpace(j.Phase)
	return nil
}

// await starts a job, and returns once it has its result. The service's own limit on a job's time ends the wait.
func (s *service) await(ctx context.Context, j *job) error {
	if j.Phase == "PENDING" {
		err := s.send(ctx, http.MethodPost, j.url.JoinPath("phase"), url.Values{"PHASE": {"RUN"}}, nil, func(reply *http.Response) error {
			if reply.StatusCode >= http.StatusBadRequest {
				return refusalOf(reply)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	const longestPause = 15 * time.Second
	for pause := 20 * time.Millisecond; ; pause = min(pause*3/2, longestPause) {
		switch j.Phase {
		case "COMPLETED":
			return nil
		case "ERROR", "ABORTED", "ARCHIVED":
			return errRefused(cmp.Or(strings.TrimSpace(j.Message), "the query's job ended as "+j.Phase))
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
		if err := s.send(ctx, http.MethodGet, j.url, nil, nil, j.update); err != nil {
			return err
		}
	}
}

// remove also stops a job that is running. If it fails, the service removes the job some days later.
func (s *service) remove(ctx context.Context, job *url.URL) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second) // an interrupt must not wait longer
	defer cancel()
	_ = s.send(ctx, http.MethodDelete, job, nil, nil, func(*http.Response) error { return nil })
}
