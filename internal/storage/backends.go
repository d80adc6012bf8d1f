package storage

import (
	"context"
	"fmt"
	"os"
	"sync"
)

// backendOf picks the backend by the path's scheme, connecting on first use.
func backendOf(path string) (backend, error) {
	switch scheme(path) {
	case "":
		return local{}, nil
	case "http", "https":
		return web{}, nil
	case "gs":
		return connections.get("gs "+os.Getenv(gcsEndpointVariable), connectGCS)
	case "s3":
		return connections.get(fmt.Sprint("s3 ", s3Identity()), connectS3)
	case "hdfs":
		host := locate(path).host
		return connections.get("hdfs "+host, func() (backend, error) { return connectHDFS(host) })
	}
	return nil, fmt.Errorf("unknown kind of storage %s://; use gs, s3, hdfs, http or https", scheme(path))
}

// connections holds one client for each endpoint that the process has used.
var connections memo[backend]

// A memo keeps a value for each key. Unlike sync.OnceValues it forgets failures.
type memo[T any] struct{ slots sync.Map }

type memoSlot[T any] struct {
	sync.Mutex
	value T
	made  bool
}

func (m *memo[T]) get(key string, create func() (T, error)) (_ T, err error) {
	stored, _ := m.slots.LoadOrStore(key, &memoSlot[T]{})
	slot := stored.(*memoSlot[T])
	slot.Lock()
	defer slot.Unlock()
	if !slot.made {
		slot.value, err = create()
		slot.made = err == nil
	}
	return slot.value, err
}

// connectContext bounds the search for credentials, which belongs to no one call.
func connectContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), patience.stall)
}
