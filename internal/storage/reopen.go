package storage

import (
	"context"
	"fmt"
	"os"
)

// Reopen opens a file that was described earlier, and fails if it is no longer that file.
// Without a Version only the size is compared. It makes no more requests than Open.
func Reopen(ctx context.Context, was Entry) (File, error) {
	f, err := Open(ctx, was.Path)
	if err != nil {
		return nil, err
	}
	now, err := entryOfOpen(f)
	if err == nil && (now.Size != was.Size || was.Version != "" && now.Version != was.Version) {
		err = fmt.Errorf("%s: it changed while the job ran; run the job again once nothing is writing it", Redact(was.Path))
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

func entryOfOpen(f File) (Entry, error) {
	switch f := f.(type) {
	case *remoteFile:
		return f.entry, nil
	case sharedFile:
		return f.entry, nil
	}
	info, err := f.(*os.File).Stat()
	if err != nil {
		return Entry{}, err
	}
	return entryOf("", info), nil
}
