package storage

import "fmt"

// backendOf picks the backend by the path's scheme.
func backendOf(path string) (backend, error) {
	if IsLocal(path) {
		return local{}, nil
	}
	return nil, fmt.Errorf("%s: unknown kind of storage %s://", Redact(path), scheme(path))
}
