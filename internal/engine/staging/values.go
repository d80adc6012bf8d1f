package staging

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// NewName returns a name that no other attempt or process has, so that a retry never overwrites anything.
func (a *Area) NewName(prefix string) string {
	return fmt.Sprintf("%s-%s-%d", prefix, a.id, a.names.Add(1))
}

// Put shares a pointer to a small value with all the job's processes. It must not change afterwards.
func (a *Area) Put(name string, value any) error {
	if a.local {
		a.values.Store(name, func() (any, error) { return value, nil })
		return nil
	}
	return a.writeValue(name, value)
}

func (a *Area) writeValue(name string, value any) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return err
	}
	return storage.WriteFile(a.ctx, storage.Join(a.dir, name), encoded.Bytes())
}

func readValue(ctx context.Context, path string, value any) error {
	encoded, err := storage.ReadFile(ctx, path)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(encoded)).Decode(value)
}

// Once returns this process's value of a name, which the first caller makes.
func Once[T any](a *Area, name string, create func() (*T, error)) (*T, error) {
	get, _ := a.values.LoadOrStore(name, sync.OnceValues(func() (any, error) { return create() }))
	value, err := get.(func() (any, error))()
	if err != nil {
		a.values.Delete(name) // a retry may fare better
		return nil, err
	}
	return value.(*T), nil
}

// Get returns a value that was Put, reading it once for the process.
func Get[T any](a *Area, name string) (*T, error) {
	return Once(a, name, func() (*T, error) {
		value := new(T)
		return value, readValue(a.ctx, storage.Join(a.dir, name), value)
	})
}

// Take is Get for a value that is needed only once, and so is not kept.
func Take[T any](a *Area, name string) (*T, error) {
	defer a.values.Delete(name)
	return Get[T](a, name)
}

// GetAll returns, in no order, the values that were Put under a NewName with this prefix.
func GetAll[T any](a *Area, prefix string) (values []*T, err error) {
	names, err := a.listValues(prefix + "-")
	for _, name := range names {
		get := Take[T] // a file may have been replaced by the next call
		if a.local {
			get = Get[T]
		}
		value, err := get(a, name)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, err
}

func (a *Area) listValues(prefix string) (names []string, err error) {
	add := func(name string) {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	if a.local {
		for name := range a.values.Range {
			add(name.(string))
		}
		return names, nil
	}
	entries, err := storage.List(a.ctx, a.dir)
	for _, entry := range entries {
		add(storage.Base(entry.Path))
	}
	return names, err
}

// ReportName is the value in which a pipeline leaves its total schema.Tally.
const ReportName = "report"
