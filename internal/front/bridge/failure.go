package bridge

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/schema/option"
)

// failure is an error, with the kind that picks its Python exception.
type failure struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// keywordError is a call that Python would answer with a TypeError.
type keywordError struct{ error }

func failureOf(err error, aliases []string) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Kind: "value", Message: strings.NewReplacer(append(aliases, ", "+rowColumn, "")...).Replace(wording.Text(err))}
	switch {
	case errors.As(err, new(keywordError)):
		f.Kind = "type"
	case errors.Is(err, publish.ErrExists):
		f.Kind = "exists"
	case errors.Is(err, fs.ErrNotExist):
		f.Kind = "missing"
	case errors.Is(err, fs.ErrPermission):
		f.Kind = "permission"
	case errors.Is(err, catalog.ErrTooLarge):
		f.Kind = "memory"
	case isOfSystem(err):
		f.Kind = "system"
	}
	return f
}

// isOfSystem reports whether a disk or a network is at fault. Their errors are the ones that can time out.
func isOfSystem(err error) bool {
	return errors.As(err, new(interface{ Timeout() bool }))
}

// ofCatalogue is an error from opening a catalogue by itself, which names its options as if it were the first.
type ofCatalogue struct {
	error
	number int
}

func (e ofCatalogue) Error() string {
	return option.Wording(func(m option.Mention) string {
		if m.Catalogue == 1 {
			m.Catalogue = e.number
		}
		return wording(m)
	}).Text(e.error)
}

func (e ofCatalogue) Is(target error) bool { return errors.Is(e.error, target) }

func (e ofCatalogue) As(target any) bool { return errors.As(e.error, target) }
