package storage

import (
	"context"
	"io/fs"
	"os"
)

// ShareLikeParent lets whoever may write in the parent of dir write in dir too.
// Object stores grant access by prefix, and need nothing.
func ShareLikeParent(ctx context.Context, dir string) error {
	return do(ctx, dir, func(b backend) error {
		switch b := b.(type) {
		case local:
			return shareLocal(dir)
		case hadoop: // a new folder has its parent's group already
			return b.request(ctx, "chmod", dir, func(name string) error {
				parent, err := b.client.Stat(hdfsName(Dir(dir)))
				if err != nil {
					return err
				}
				mode := sharedMode(parent)
				if mode&fs.ModeSticky != 0 {
					return b.client.Chmod(name, mode.Perm()|0o1000) // the client sends the bits as they are
				}
				return b.client.Chmod(name, mode.Perm())
			})
		}
		return nil
	})
}

func sharedMode(parent fs.FileInfo) fs.FileMode {
	return parent.Mode()&(fs.ModePerm|fs.ModeSetgid|fs.ModeSticky) | 0o700
}

func shareLocal(dir string) error {
	parent, err := os.Stat(Dir(dir))
	if err != nil {
		return err
	}
	mode := sharedMode(parent)
	if !takeGroup(dir, parent) {
		mode = mode&^0o070 | mode&0o007<<3 // another group gets only what everyone does
	}
	_ = os.Chmod(dir, mode) // some file systems have no modes
	return nil
}
