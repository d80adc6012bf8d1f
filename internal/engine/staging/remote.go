package staging

import "context"

type remoteKey struct{}

// AsIfRemote returns a context under which a local job treats its workers as other processes: every row and value
// goes through the folder. Tests use it to find, without a cluster, the faults that a shared pointer would hide.
func AsIfRemote(ctx context.Context) context.Context {
	return context.WithValue(ctx, remoteKey{}, true)
}

// IsAsIfRemote reports whether ctx is from AsIfRemote.
func IsAsIfRemote(ctx context.Context) bool { return ctx.Value(remoteKey{}) != nil }
