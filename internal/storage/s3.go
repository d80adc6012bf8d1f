package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// s3Store is Amazon S3, or a store that speaks its protocol. Versions are ETags.
type s3Store struct {
	client    *s3.Client
	anonymous bool
	regions   sync.Map // by bucket, where it is not the configured region
}

// s3Identity is the part of the environment that tells one S3 client from another.
func s3Identity() [3]string {
	return [...]string{os.Getenv("AWS_ENDPOINT_URL"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ACCESS_KEY_ID")}
}

func connectS3() (backend, error) {
	ctx, cancel := connectContext()
	defer cancel()
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("unusable AWS settings: %w", err)
	}
	store := &s3Store{}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		store.anonymous, settings.Credentials = true, aws.AnonymousCredentials{}
	}
	store.client = s3.NewFromConfig(settings, func(o *s3.Options) {
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		o.UsePathStyle = o.BaseEndpoint != nil
		// Many S3-compatible stores reject the newer checksum trailers.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		if buildable, ok := o.HTTPClient.(*awshttp.BuildableClient); ok { // keeps AWS_CA_BUNDLE
			o.HTTPClient = buildable.WithTransportOptions(tuneTransport).Freeze()
		}
	})
	return objects{store}, nil
}

// in sends a request to the bucket's own region.
func (s *s3Store) in(bucket string) func(*s3.Options) {
	return func(o *s3.Options) {
		if region, ok := s.regions.Load(bucket); ok {
			o.Region = region.(string)
		}
	}
}

// explain also learns a bucket's region from a refusal, for the next attempt.
func (s *s3Store) explain(bucket string, err error) error {
	reply, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || reply.HTTPStatusCode() == 0 {
		return err
	}
	status := reply.HTTPStatusCode()
	if region := reply.Response.Header.Get("X-Amz-Bucket-Region"); region != "" && (status/100 == 3 || status == 400) {
		s.regions.Store(bucket, region)
		return &cause{text: fmt.Sprintf("HTTP %d from a bucket in %s", status, region), transient: true}
	}
	var code string
	if named, ok := errors.AsType[smithy.APIError](err); ok {
		code = named.ErrorCode()
	}
	switch {
	case code == "NoSuchBucket":
		return errNoBucket
	case code == "RequestTimeout", code == "ConditionalRequestConflict":
		return &cause{text: code, transient: true}
	case status/100 == 2: // S3 can fail after it has sent its status
		return &cause{text: strings.TrimSpace("the reply broke off " + code), transient: true}
	case s.anonymous:
		return withoutCredentials(statusCause(status, code))
	}
	return statusCause(status, code)
}

// etag drops the quotes, which some stores send in one reply and not another.
func etag(quoted *string) string { return strings.Trim(aws.ToString(quoted), `"`) }

func byteRange(offset, length int64) string {
	return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)
}

func (s *s3Store) head(ctx context.Context, bucket, key string) (Entry, string, error) {
	out, err := s.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &bucket, Key: &key}, s.in(bucket))
	if err != nil {
		return Entry{}, "", s.explain(bucket, err)
	}
	entry := Entry{Path: key, Size: aws.ToInt64(out.ContentLength), Version: etag(out.ETag), Modified: aws.ToTime(out.LastModified)}
	return entry, out.Metadata[tagKey], nil
}

func (s *s3Store) page(ctx context.Context, bucket, prefix, token string, limit int) ([]Entry, string, error) {
	in := &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix, Delimiter: new("/"), MaxKeys: new(int32(limit))}
	if token != "" {
		in.ContinuationToken = &token
	}
	out, err := s.client.ListObjectsV2(ctx, in, s.in(bucket))
	if err != nil {
		return nil, "", s.explain(bucket, err)
	}
	var entries []Entry
	for _, folder := range out.CommonPrefixes {
		entries = append(entries, Entry{Path: aws.ToString(folder.Prefix), Dir: true})
	}
	for _, o := range out.Contents {
		entries = append(entries, Entry{Path: aws.ToString(o.Key), Size: aws.ToInt64(o.Size), Version: etag(o.ETag), Modified: aws.ToTime(o.LastModified)})
	}
	return entries, aws.ToString(out.NextContinuationToken), nil
}

func (s *s3Store) read(ctx context.Context, bucket, key string, offset, length int64) (io.ReadCloser, string, error) {
	out, err := s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &bucket, Key: &key, Range: new(byteRange(offset, length))}, s.in(bucket))
	if err != nil {
		return nil, "", s.explain(bucket, err)
	}
	return out.Body, etag(out.ETag), nil
}

func (s *s3Store) copy(ctx context.Context, from, to location) error {
	source := from.host + "/" + strings.ReplaceAll(url.QueryEscape(from.key), "+", "%20")
	_, err := s.client.CopyObject(ctx, &s3.CopyObjectInput{Bucket: &to.host, Key: &to.key, CopySource: &source}, s.in(to.host))
	return s.explain(to.host, err)
}

func (s *s3Store) remove(ctx context.Context, bucket, key string) error {
	_, err := s.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &bucket, Key: &key}, s.in(bucket))
	return s.explain(bucket, err)
}
