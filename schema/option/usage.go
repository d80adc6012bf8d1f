package option

// UsageError is a fault in the way that something was asked for, rather than in its inputs or its run.
type UsageError struct{ error }

// Usage marks err, unless it is nil, as a UsageError.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}

func (e UsageError) Unwrap() error { return e.error }
