package store

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// Put shares a pointer to a small value with all the job's processes. It must not change afterwards.
func (s *Store) Put(name string, value any) error {
	if s.InProcess() {
		s.hold(name, value)
		return nil
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return err
	}
	return storage.WriteFile(s.ctx, storage.Join(s.dir, name), encoded.Bytes())
}

// Hold is PutNew for a value that only this process will ask for.
func (s *Store) Hold(kind string, value any) (name string) {
	name = s.NewName(kind)
	s.hold(name, value)
	return name
}

func (s *Store) hold(name string, value any) {
	s.values.Store(name, func() (any, error) { return value, nil })
}

// ReadValue reads what Put wrote to a file.
func ReadValue(ctx context.Context, path string, value any) error {
	encoded, err := storage.ReadFile(ctx, path)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(encoded)).Decode(value)
}

// Once returns this process's value of a name, which the first caller makes.
func Once[T any](s *Store, name string, create func() (*T, error)) (*T, error) {
	get, _ := s.values.LoadOrStore(name, sync.OnceValues(func() (any, error) { return create() }))
	value, err := get.(func() (any, error))()
	if err != nil {
		s.values.Delete(name) // a retry may fare better
		return nil, err
	}
	return value.(*T), nil
}

// Get returns a value that was Put, reading it once for the process.
func Get[T any](s *Store, name string) (*T, error) {
	return Once(s, name, func() (*T, error) {
		value := new(T)
		return value, ReadValue(s.ctx, storage.Join(s.dir, name), value)
	})
}

// Take is Get for a value that is needed only once, and so is not kept.
func Take[T any](s *Store, name string) (*T, error) {
	defer s.values.Delete(name)
	return Get[T](s, name)
}

// PutNew is Put under a new name of some kind, which it returns.
func (s *Store) PutNew(kind string, value any) (name string, err error) {
	name = s.NewName(kind)
	return name, s.Put(name, value)
}

// IsOfKind reports whether a name is from PutNew with this kind.
func IsOfKind(name, kind string) bool { return strings.HasPrefix(name, kind+"-") }

// Named returns the value of a kind among some names. A retry may have made several, which are alike.
func Named[T any](s *Store, names []string, kind string) (*T, error) {
	at := slices.IndexFunc(names, func(name string) bool { return IsOfKind(name, kind) })
	if at < 0 {
		return nil, fmt.Errorf("the runner went on without the %s: %w", kind, ErrUnnamed)
	}
	return Get[T](s, names[at])
}

// ErrUnnamed is the cause where no name is of the kind.
var ErrUnnamed = errors.New("an earlier stage has not finished")

// TakeEach visits the values of a kind among some names, each once, and returns the other names.
func TakeEach[T any](s *Store, names []string, kind string, visit func(*T)) (others []string, err error) {
	for _, name := range names {
		if !IsOfKind(name, kind) {
			others = append(others, name)
			continue
		}
		value, err := Take[T](s, name)
		if err != nil {
			return nil, err
		}
		visit(value)
	}
	return others, nil
}
