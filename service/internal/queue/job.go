package queue

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/service/internal/disk"
)

// Phase is how far a job has come, in the words of the Universal Worker Service.
type Phase string

// The phases, in the order in which a job can pass through them.
const (
	Pending   Phase = "PENDING"
	Queued    Phase = "QUEUED"
	Executing Phase = "EXECUTING"
	Completed Phase = "COMPLETED"
	Failed    Phase = "ERROR"
	Aborted   Phase = "ABORTED"
)

// IsFinal reports whether a job in this phase has ended.
func (p Phase) IsFinal() bool { return p == Completed || p == Failed || p == Aborted }

// State is all that a job's owner may know of it. It is stored in the job's folder.
type State struct {
	ID         string            `json:"id"`
	Phase      Phase             `json:"phase"`
	Parameters map[string]string `json:"parameters"`
	Created    time.Time         `json:"created"`
	Started    time.Time         `json:"started,omitzero"`
	Ended      time.Time         `json:"ended,omitzero"`
	Expires    time.Time         `json:"expires"`
	// Stage and Done are the progress of a job that is executing. Done goes from 0 to 1.
	Stage string  `json:"stage,omitempty"`
	Done  float64 `json:"done"`
	Outcome
}

// Outcome is what a job's work came to.
type Outcome struct {
	Results []Result `json:"results,omitempty"`
	Summary string   `json:"summary,omitempty"`
	// Error says why the job failed, in words that its owner may see.
	Error string `json:"error,omitempty"`
}

// Result is a file that a job has left in its folder.
type Result struct {
	ID        string `json:"id"`
	File      string `json:"file"`
	MediaType string `json:"media_type"`
}

// Work is what a job does, in a folder. If ctx ends, its cause says why.
type Work func(ctx context.Context, dir string, progress func(stage string, done float64)) Outcome

// job is guarded by its queue's lock, but its folder is the runner's while it executes.
type job struct {
	State
	folder *disk.Folder
	work   Work
	// changed is closed when the phase changes.
	changed chan struct{}
	cancel  context.CancelFunc // set while it executes
	deleted bool
}

const stateFile = "job.json"

func (j *job) save() error {
	encoded, err := json.Marshal(j.State)
	if err != nil {
		return err
	}
	_, err = storage.Put(context.Background(), j.folder.Path(stateFile), storage.PutOptions{Durable: true}, storage.Bytes(encoded))
	return err
}

func load(folder *disk.Folder) (*job, error) {
	encoded, err := os.ReadFile(folder.Path(stateFile))
	if err != nil {
		return nil, err
	}
	j := &job{folder: folder, changed: make(chan struct{})}
	return j, json.Unmarshal(encoded, &j.State)
}

func (j *job) enter(phase Phase) {
	close(j.changed)
	j.Phase, j.changed = phase, make(chan struct{})
}

// keepOnlyResults removes the uploads, and whatever the work has left behind.
func (j *job) keepOnlyResults() {
	kept := map[string]bool{stateFile: true}
	for _, result := range j.Results {
		kept[result.File] = true
	}
	entries, _ := os.ReadDir(j.folder.Path()) // what cannot be removed now goes when the job expires
	for _, entry := range entries {
		if !kept[entry.Name()] {
			_ = os.RemoveAll(j.folder.Path(entry.Name()))
		}
	}
	_ = j.folder.Measure() // the work was measured as it ended
}
