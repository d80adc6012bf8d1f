package storage

import (
	"bytes"
	"context"
	"io/fs"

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
			u.err = u.sendPart()
			continue
		}
		n := min(len(p)-written, u.partSize()-len(u.buffer))
		u.buffer = append(u.buffer, p[written:written+n]...)
		written += n
	}
	return written, u.err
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
			Bucket: &u.bucket, Key: &u.key, UploadId: u.uploadID, PartNumber: number, Body: bytes.NewReader(u.buffer),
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
	if err := u.sendPart(); err != nil {
		return err
	}
	return u.request(u.joinParts)
}

func (u *s3Upload) sendWhole(region func(*s3.Options)) error {
	out, err := u.store.client.PutObject(u.ctx, &s3.PutObjectInput{
		Bucket: &u.bucket, Key: &u.key, IfMatch: u.ifMatch, IfNoneMatch: u.ifNoneMatch, Metadata: u.metadata, Body: bytes.NewReader(u.buffer),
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
	}
	return err
}

func (u *s3Upload) Abort() {
	if u.uploadID != nil { // S3 bills for abandoned parts
		ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), patience.stall/2)
		defer cancel()
		in := &s3.AbortMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, UploadId: u.uploadID}
		_, _ = u.store.client.AbortMultipartUpload(ctx, in, u.store.in(u.bucket))
	}
	u.buffer, u.uploadID, u.err = nil, nil, describe("write", u.path, fs.ErrClosed)
}

func (u *s3Upload) version() string { return u.etag }
