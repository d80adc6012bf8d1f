package bridge

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// reports keeps what it takes to draw the reports of the last few matches. Few are ever asked for.
type reports struct {
	mu   sync.Mutex
	kept []report
}

type report struct {
	name  string
	write func(io.Writer) error
}

const keptReports = 16

func (r *reports) add(write func(io.Writer) error) (name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	name = rand.Text()
	r.kept = append(slices.Delete(r.kept, 0, max(len(r.kept)+1-keptReports, 0)), report{name, write})
	return name
}

// addFile keeps a report that a job wrote. It returns no name for one that cannot be read back.
func (r *reports) addFile(ctx context.Context, path string) (name string) {
	page, err := storage.ReadFile(ctx, path)
	if err != nil {
		return ""
	}
	return r.add(storage.Bytes(page))
}

func (r *reports) page(name string) (*answer, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.IndexFunc(r.kept, func(kept report) bool { return kept.name == name })
	if at < 0 {
		return nil, fmt.Errorf("only the reports of this process's last %d matches are kept; make the match again", keptReports)
	}
	var page strings.Builder
	err := r.kept[at].write(&page)
	return &answer{Text: page.String()}, err
}
