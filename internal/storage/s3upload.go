package storage

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// An s3Upload sends a small object in one request and a large one in parts. The
// SDK's transfer manager would hold three parts at once, and writes to the log.
type s3Upload struct {
	ctx                  context.Context
	store                *s3Store
	path, bucket, key    string
	ifMatch, ifNoneMatch *string
	metadata             map[string]string

	buffer   []byte
	uploadID *string // nil unless a multipart upload is open
	parts    []types.CompletedPart
	sent     *os.File // a copy of the parts of a conditional upload, unless they could not be kept
	etag     string
	err      error // the first failure, or fs.ErrClosed
}

func (s *s3Store) upload(ctx context.Context, path, tag string, options PutOptions) upload {
	l := locate(path)
	u := &s3Upload{ctx: ctx, store: s, path: path, bucket: l.host, key: l.key, metadata: map[string]string{tagKey: tag}}
	if options.IfAbsent {
		u.ifNoneMatch = new("*")
	} else if options.IfVersion != "" {
		u.ifMatch = new(`"` + options.IfVersion + `"`)
	}
	return u
}

// partSize doubles every 2,000 parts, because S3 allows only 10,000. It passes
// 16 MiB after 47 GiB, and the largest object is 484 GiB.
func (u *s3Upload) partSize() int { return uploadPart << (len(u.parts) / 2000) }

func (u *s3Upload) Write(p []byte) (written int, err error) {
	for written < len(p) && u.err == nil {
		if len(u.buffer) == u.partSize() {
			u.keepPart()
			u.err = u.sendPart()
			continue
		}
		n := min(len(p)-written, u.partSize()-len(u.buffer))
		u.buffer = append(u.buffer, p[written:written+n]...)
		written += n
	}
	return written, u.err
}

// checksum lets S3 refuse a buffer that was damaged on its way.
func (u *s3Upload) checksum() *string {
	sum := md5.Sum(u.buffer)
	return new(base64.StdEncoding.EncodeToString(sum[:]))
}

// keepPart copies the buffer to disk, since after errCrossed S3 takes only a new upload, and the caller
// may no longer have the bytes. That is too rare to fail for a full disk, or to copy a very large object.
func (u *s3Upload) keepPart() {
	const mostKept = 4 << 30 / uploadPart
	if len(u.parts) == 0 && (u.ifMatch != nil || u.ifNoneMatch != nil) {
		u.sent, _ = TempFile()
	}
	if u.sent == nil {
		return
	}
	if _, err := u.sent.Write(u.buffer); err != nil || len(u.parts) >= mostKept {
		u.dropKept()
	}
}

func (u *s3Upload) dropKept() {
	if u.sent != nil {
		u.sent.Close()
		u.sent = nil
	}
}

// startAgain sends the kept parts as a new upload.
func (u *s3Upload) startAgain() error {
	u.abandon()
	count := len(u.parts)
	u.parts = nil
	for part := range int64(count) {
		u.buffer = u.buffer[:uploadPart]
		n, err := u.sent.ReadAt(u.buffer, part*uploadPart)
		if err != nil && !errors.Is(err, io.EOF) {
			return describe("write", u.path, err)
		}
		u.buffer = u.buffer[:n]
		if err := u.sendPart(); err != nil {
			return err
		}
	}
	return nil
}

// request retries one step of the upload.
func (u *s3Upload) request(send func(region func(*s3.Options)) error) error {
	return retryDo(u.ctx, "write", u.path, func() error { return u.store.explain(u.bucket, send(u.store.in(u.bucket))) })
}

func (u *s3Upload) sendPart() error {
	return u.request(func(region func(*s3.Options)) error {
		if u.uploadID == nil {
			out, err := u.store.client.CreateMultipartUpload(u.ctx, &s3.CreateMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, Metadata: u.metadata}, region)
			if err != nil {
				return err
			}
			u.uploadID = out.UploadId
		}
		number := new(int32(len(u.parts) + 1))
		out, err := u.store.client.UploadPart(u.ctx, &s3.UploadPartInput{
			Bucket: &u.bucket, Key: &u.key, UploadId: u.uploadID, PartNumber: number, Body: bytes.NewReader(u.buffer), ContentMD5: u.checksum(),
		}, region)
		if err == nil {
			u.parts, u.buffer = append(u.parts, types.CompletedPart{ETag: out.ETag, PartNumber: number}), u.buffer[:0]
		}
		return err
	})
}

func (u *s3Upload) Close() error {
	defer u.Abort()
	if u.err != nil {
		return u.err
	}
	if u.uploadID == nil {
		return u.request(u.sendWhole)
	}
	u.keepPart()
	err := u.sendPart()
	for starts := 1; err == nil; starts++ {
		err = u.request(u.joinParts)
		if !errors.Is(err, errStartAgain) || u.sent == nil || starts == mostStarts {
			break
		}
		err = u.startAgain()
	}
	return err
}

const mostStarts = 3

// errStartAgain is errCrossed for an upload in parts, which no retry can complete.
var errStartAgain = errors.New(errCrossed.text + "; run the job again")

func (u *s3Upload) sendWhole(region func(*s3.Options)) error {
	out, err := u.store.client.PutObject(u.ctx, &s3.PutObjectInput{
		Bucket: &u.bucket, Key: &u.key, IfMatch: u.ifMatch, IfNoneMatch: u.ifNoneMatch, Metadata: u.metadata,
		Body: bytes.NewReader(u.buffer), ContentMD5: u.checksum(),
	}, region)
	if err == nil {
		u.etag = etag(out.ETag)
	}
	return err
}

func (u *s3Upload) joinParts(region func(*s3.Options)) error {
	out, err := u.store.client.CompleteMultipartUpload(u.ctx, &s3.CompleteMultipartUploadInput{
		Bucket: &u.bucket, Key: &u.key, IfMatch: u.ifMatch, IfNoneMatch: u.ifNoneMatch,
		UploadId: u.uploadID, MultipartUpload: &types.CompletedMultipartUpload{Parts: u.parts},
	}, region)
	if err == nil {
		u.etag, u.uploadID = etag(out.ETag), nil
	} else if errors.Is(u.store.explain(u.bucket, err), errCrossed) {
		return errStartAgain
	}
	return err
}

// abandon ends an upload in parts, for which S3 would go on billing.
func (u *s3Upload) abandon() {
	if u.uploadID == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), patience.stall/2)
	defer cancel()
	in := &s3.AbortMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, UploadId: u.uploadID}
	_, _ = u.store.client.AbortMultipartUpload(ctx, in, u.store.in(u.bucket))
	u.uploadID = nil
}

func (u *s3Upload) Abort() {
	u.abandon()
	u.dropKept()
	u.buffer, u.err = nil, describe("write", u.path, fs.ErrClosed)
}

func (u *s3Upload) version() string { return u.etag }
