package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"

	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/httptransport"
	gstorage "cloud.google.com/go/storage"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/iterator"
	"google.golang.org/api/option"
)

const gcsEndpointVariable = "STORAGE_EMULATOR_HOST"

// gcsStore is Google Cloud Storage. Versions are generations.
type gcsStore struct {
	client    *gstorage.Client
	anonymous bool
}

func connectGCS() (backend, error) {
	store, httpClient := gcsStore{anonymous: true}, newHTTPClient()
	if os.Getenv(gcsEndpointVariable) == "" {
		found, err := credentials.DetectDefault(&credentials.DetectOptions{Scopes: []string{gstorage.ScopeReadWrite}})
		if err == nil {
			store.anonymous, err = false, httptransport.AddAuthorizationMiddleware(httpClient, found)
		}
		if err != nil && (!store.anonymous || os.Getenv("GOOGLE_APPLICATION_CREDENTIALS") != "") {
			return nil, fmt.Errorf("unusable Google credentials: %w", err)
		}
	}
	ctx, cancel := connectContext()
	defer cancel()
	var err error
	// Any credentials are already in httpClient.
	store.client, err = gstorage.NewClient(ctx, option.WithHTTPClient(httpClient), option.WithoutAuthentication())
	if err != nil {
		return nil, err
	}
	store.client.SetRetry(gstorage.WithPolicy(gstorage.RetryNever))
	return objects{store}, nil
}

func (g gcsStore) explain(err error) error {
	if reply, ok := errors.AsType[*googleapi.Error](err); ok {
		var reason string
		if len(reply.Errors) > 0 {
			reason = reply.Errors[0].Reason
		}
		err = statusCause(reply.Code, reply.Header, reason)
	} else if errors.Is(err, gstorage.ErrObjectNotExist) || errors.Is(err, gstorage.ErrBucketNotExist) {
		err = fs.ErrNotExist
	}
	if g.anonymous {
		return withoutCredentials(err)
	}
	return err
}

// explainInBucket is for requests in which only the bucket can be missing.
func (g gcsStore) explainInBucket(err error) error {
	err = g.explain(err)
	if errors.Is(err, fs.ErrNotExist) {
		return errNoBucket
	}
	return err
}

func generation(n int64) string { return strconv.FormatInt(n, 10) }

func gcsEntry(attrs *gstorage.ObjectAttrs) Entry {
	if attrs.Prefix != "" {
		return Entry{Path: attrs.Prefix, Dir: true}
	}
	return Entry{Path: attrs.Name, Size: attrs.Size, Version: generation(attrs.Generation), Modified: attrs.Updated}
}

func (g gcsStore) object(bucket, key string) *gstorage.ObjectHandle {
	return g.client.Bucket(bucket).Object(key)
}

func (g gcsStore) head(ctx context.Context, bucket, key string) (Entry, string, error) {
	attrs, err := g.object(bucket, key).Attrs(ctx)
	if err != nil {
		return Entry{}, "", g.explain(err)
	}
	return gcsEntry(attrs), attrs.Metadata[tagKey], nil
}

func (g gcsStore) page(ctx context.Context, bucket, prefix, token string, limit int) ([]Entry, string, error) {
	listing := g.client.Bucket(bucket).Objects(ctx, &gstorage.Query{Prefix: prefix, Delimiter: "/", Projection: gstorage.ProjectionNoACL})
	var found []*gstorage.ObjectAttrs
	next, err := iterator.NewPager(listing, limit, token).NextPage(&found)
	entries := make([]Entry, len(found))
	for i, attrs := range found {
		entries[i] = gcsEntry(attrs)
	}
	return entries, next, g.explainInBucket(err)
}

func (g gcsStore) read(ctx context.Context, bucket, key string, offset, length int64) (io.ReadCloser, string, error) {
	// Left to unzip an object on the way, GCS would ignore the range.
	r, err := g.object(bucket, key).ReadCompressed(true).NewRangeReader(ctx, offset, length)
	if err != nil {
		return nil, "", g.explain(err)
	}
	return gcsReader{r, g}, generation(r.Attrs.Generation), nil
}

// gcsReader explains the errors of a body that the client tried to reopen.
type gcsReader struct {
	io.ReadCloser
	store gcsStore
}

func (r gcsReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	return n, r.store.explain(err)
}

func (g gcsStore) copy(ctx context.Context, from, to location) error {
	_, err := g.object(to.host, to.key).CopierFrom(g.object(from.host, from.key)).Run(ctx)
	return g.explain(err)
}

func (g gcsStore) remove(ctx context.Context, bucket, key string) error {
	return g.explain(g.object(bucket, key).Delete(ctx))
}
