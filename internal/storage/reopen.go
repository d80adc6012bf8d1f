package storage

import (
	"context"
	"os"
)

// Reopen opens a file that was described earlier, and fails if it is no longer that file, then or at any read.
// Without a Version only the size is compared. It makes no more requests than Open.
func Reopen(ctx context.Context, was Entry) (File, error) {
	if saved := liveDownload(was.Version); saved != nil {
		was.download = saved
		return sharedFile{was}, nil
	}
	f, err := Open(ctx, was.Path)
	if err != nil {
		return nil, err
	}
	now, err := entryOfOpen(f)
	if err == nil {
		err = was.checkUnchanged(now)
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	if local, ok := f.(*os.File); ok {
		was.Version = now.Version
		return watchedFile{local, was}, nil
	}
	return f, nil
}

// ChangedError says that a file is no longer the one that was found earlier.
type ChangedError struct{ Name string }

func (e ChangedError) Error() string {
	return e.Name + ": it changed while the job ran; run the job again once nothing is writing it"
}

func (e Entry) checkUnchanged(now Entry) error {
	if now.Size != e.Size || e.Version != "" && now.Version != e.Version {
		return ChangedError{Redact(e.Path)}
	}
	return nil
}

// A watchedFile is a local file that fails a read once it has been rewritten in place, as a remote one does.
type watchedFile struct {
	File
	opened Entry
}

// ReadAt looks after it has read, since a write changes the file's time before its bytes.
func (f watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, readErr := f.File.ReadAt(p, offset)
	now, err := entryOfOpen(f.File)
	if err == nil {
		err = f.opened.checkUnchanged(now)
	}
	if err != nil {
		return 0, err
	}
	return n, readErr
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
