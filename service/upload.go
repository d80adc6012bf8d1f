package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/internal/table"
)

// upload is a client's file.
type upload struct {
	name string // as the client calls it
	path string
}

func isOfFile(err error) bool { return errors.As(err, new(*fs.PathError)) }

// checkUploads refuses a compressed file that unpacks to too much.
func (s *Server) checkUploads(ctx context.Context, uploads map[string]upload) error {
	for parameter, u := range uploads {
		size, err := u.unpackedSize(ctx, unpackedRatio*s.config.Limits.Upload)
		if err != nil {
			return fmt.Errorf("%s: %w", u.path, err)
		}
		if err := s.checkUnpacked(parameter, u.name, size); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) checkUnpacked(parameter, name string, bytes int64) error {
	if most := unpackedRatio * s.config.Limits.Upload; bytes > most {
		return refuse(http.StatusRequestEntityTooLarge, parameter, "%s unpacks to more than %s, which is the limit; send it in parts", name, humanize.IBytes(uint64(most)))
	}
	return nil
}

// leastBytes returns what a table's values take at least, which shows the size of one whose format compresses them itself.
func leastBytes(d catalog.Description) int64 {
	width := 0
	for i := range d.Fields {
		width += max(d.Fields[i].Width(), 1)
	}
	return int64(min(float64(d.Rows)*float64(max(width, 2)), 1<<62))
}

func sourceOf(file *os.File) (*table.Source, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return table.NewSource(file, info.Size())
}

// unpackedSize returns 0 for a file that is not compressed. It stops counting once it has passed most.
func (u upload) unpackedSize(ctx context.Context, most int64) (size int64, err error) {
	file, err := os.Open(u.path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	source, err := sourceOf(file)
	if err != nil || !source.Packed() {
		return 0, err
	}
	stream, err := source.Stream(0)
	if err != nil {
		return 0, err
	}
	defer stream.Close()
	for size <= most && ctx.Err() == nil {
		n, err := io.CopyN(io.Discard, stream, 4<<20)
		size += n
		if err == io.EOF { //nolint:errorlint // CopyN returns it as it is
			break
		} else if err != nil {
			return 0, err
		}
	}
	return size, context.Cause(ctx)
}
