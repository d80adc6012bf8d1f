package service

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/service/internal/queue"
)

// resultID names a job's table among its results.
const resultID = "result"

// workOf returns a task as a job, whose result has the columns that the command would write.
func (s *Server) workOf(t *task) (queue.Work, error) {
	switch {
	case t.extension == "":
		return nil, invalid("responseformat", "a job writes votable, csv, tsv, ecsv, fits or parquet")
	case t.mostRows != noMostRows:
		return nil, invalid("maxrec", "a job writes all its rows; leave out MAXREC")
	}
	return func(ctx context.Context, dir string, progress func(string, float64)) queue.Outcome {
		ctx, cancel := context.WithTimeoutCause(ctx, s.config.Limits.JobTime,
			invalid("", "the job ran for more than %s, which is the limit", s.config.Limits.JobTime))
		defer cancel()
		outcome, err := s.runJob(ctx, t, dir, progress)
		if ctx.Err() != nil && err != nil {
			err = context.Cause(ctx)
		}
		s.log.Info("job", "id", shortID(filepath.Base(dir)), "error", err)
		switch {
		case errors.Is(err, catalog.ErrTooLarge):
			return queue.Outcome{Error: "the job has work that cannot be cut small enough for the service's memory; use a smaller radius, or another way to choose pairs"}
		case err != nil:
			return queue.Outcome{Error: s.refusalOf(err, t.uploads).Message}
		}
		return outcome
	}, nil
}

func (s *Server) runJob(ctx context.Context, t *task, dir string, progress func(string, float64)) (outcome queue.Outcome, err error) {
	defer engine.Recover(&err)
	if err := s.checkUploads(ctx, t.uploads); err != nil {
		return outcome, err
	}
	for i, in := range t.inputs() {
		if t.served[i] == nil {
			if _, err := s.open(ctx, in, nil, i+1); err != nil {
				return outcome, ofCatalogue{err, i + 1}
			}
		}
	}
	given := s.config.Jobs
	options := pipelines.Options{
		Runner: given.Runner, Staging: given.Staging, Memory: given.Memory, Resources: s.forJobs,
		Submitted: func(page string) { s.log.Info("submitted", "id", shortID(filepath.Base(dir)), "page", page) },
		Progress:  func(p pipelines.Progress) { progress(p.Stage, p.Done) },
	}
	table := queue.Result{ID: resultID, File: resultID + string(t.extension), MediaType: t.mediaType}
	var summary any
	err = despiteChanges(ctx, t.served, func([]*edition) (err error) {
		summary, outcome.Summary, err = t.run(ctx, filepath.Join(dir, table.File), options)
		return err
	})
	if err != nil {
		return outcome, err
	}
	described := queue.Result{ID: "summary", File: "summary.json", MediaType: jsonType}
	outcome.Results = []queue.Result{table, described}
	if _, err := os.Stat(filepath.Join(dir, reportFile)); err == nil {
		outcome.Results = append(outcome.Results, queue.Result{ID: "report", File: reportFile, MediaType: htmlType})
	}
	encoded, err := json.MarshalIndent(summary, "", "  ")
	if err != nil {
		return outcome, err
	}
	return outcome, os.WriteFile(filepath.Join(dir, described.File), encoded, 0o666)
}
