package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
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
	public    sync.Map // the buckets that are read without the credentials, which S3 rejected
}

// payerVariable is GDAL's name for the setting by which a user agrees to pay for requests.
const payerVariable = "AWS_REQUEST_PAYER"

// s3Identity is the part of the environment that tells one S3 client from another.
func s3Identity() (values []string) {
	for _, name := range []string{"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_ACCESS_KEY_ID", "AWS_PROFILE", payerVariable} {
		values = append(values, os.Getenv(name))
	}
	return values
}

func connectS3() (backend, error) {
	ctx, cancel := connectContext()
	defer cancel()
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("unusable AWS settings: %w", err)
	}
	payer := strings.ToLower(os.Getenv(payerVariable))
	if payer != "" && payer != "requester" {
		return nil, fmt.Errorf("%s is %q; it must be requester, or not be set", payerVariable, payer)
	}
	store := &s3Store{}
	settings.Credentials = explainedCredentials{settings.Credentials}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil && !errors.Is(err, errBadCredentials) {
		store.anonymous, settings.Credentials = true, aws.AnonymousCredentials{}
	}
	store.client = s3.NewFromConfig(settings, func(o *s3.Options) {
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		o.UsePathStyle = o.BaseEndpoint != nil
		if payer != "" {
			o.APIOptions = append(o.APIOptions, smithyhttp.SetHeaderValue("X-Amz-Request-Payer", payer))
		}
		// Many S3-compatible stores reject the newer checksum trailers, so uploads carry an MD5.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		if buildable, ok := o.HTTPClient.(*awshttp.BuildableClient); ok { // keeps AWS_CA_BUNDLE
			o.HTTPClient = buildable.WithTransportOptions(func(t *http.Transport) { tuneTransport(t, patience.stall) }).Freeze()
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

// errCrossed is S3's 409 for a conditional write that met another request for its key.
var errCrossed = &cause{text: "another request for it came at the same moment (HTTP 409)", transient: true}

// explain also learns a bucket's region from a refusal, for the next attempt.
func (s *s3Store) explain(bucket string, err error) error {
	if explained, ok := errors.AsType[*cause](err); ok {
		return explained
	}
	reply, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || reply.HTTPStatusCode() == 0 {
		return err
	}
	status := reply.HTTPStatusCode()
	var code string
	if named, ok := errors.AsType[smithy.APIError](err); ok {
		code = named.ErrorCode()
	}
	switch region, rejection := reply.Response.Header.Get("X-Amz-Bucket-Region"), credentialsCause(code); {
	case rejection != nil:
		return rejection
	case region != "" && (status/100 == 3 || status == http.StatusBadRequest):
		s.regions.Store(bucket, region)
		return &cause{text: fmt.Sprintf("HTTP %d from a bucket in %s", status, region), transient: true}
	case code == "NoSuchBucket":
		return errNoBucket
	case code == "ConditionalRequestConflict":
		return errCrossed
	case code == "RequestTimeout", code == "BadDigest":
		return &cause{text: code, transient: true}
	case status/100 == 2: // S3 can fail after it has sent its status
		return &cause{text: strings.TrimSpace("the reply broke off " + code), transient: true}
	case s.anonymous:
		return withoutCredentials(replyCause(reply.Response.Response, code))
	}
	return replyCause(reply.Response.Response, code)
}

// etag drops the quotes, which some stores send in one reply and not another.
func etag(quoted *string) string { return strings.Trim(aws.ToString(quoted), `"`) }

func byteRange(offset, length int64) string {
	return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)
}

// bareRefusals are the statuses that may be for the credentials. A reply to HEAD has no body to say so.
var bareRefusals = []int{http.StatusBadRequest, http.StatusForbidden}

func (s *s3Store) get(ctx context.Context, bucket, key, span string, options func(*s3.Options)) (*s3.GetObjectOutput, error) {
	out, err := s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &bucket, Key: &key, Range: &span}, options)
	return out, s.explain(bucket, err)
}

func (s *s3Store) head(ctx context.Context, bucket, key string) (Entry, string, error) {
	out, err := reading(s, bucket, func(options func(*s3.Options)) (*s3.HeadObjectOutput, error) {
		out, err := s.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &bucket, Key: &key}, options)
		if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && slices.Contains(bareRefusals, reply.HTTPStatusCode()) {
			probe, why := s.get(ctx, bucket, key, firstByte, options)
			if why == nil {
				probe.Body.Close()
			} else if errors.Is(why, errBadCredentials) {
				return nil, why
			}
		}
		return out, s.explain(bucket, err)
	})
	if err != nil {
		return Entry{}, "", err
	}
	entry := Entry{Path: key, Size: aws.ToInt64(out.ContentLength), Version: etag(out.ETag), Modified: aws.ToTime(out.LastModified)}
	return entry, out.Metadata[tagKey], nil
}

func (s *s3Store) page(ctx context.Context, bucket, prefix, token string, limit int) ([]Entry, string, error) {
	in := &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix, Delimiter: new("/"), MaxKeys: new(int32(limit))}
	if token != "" {
		in.ContinuationToken = &token
	}
	out, err := reading(s, bucket, func(options func(*s3.Options)) (*s3.ListObjectsV2Output, error) {
		out, err := s.client.ListObjectsV2(ctx, in, options)
		return out, s.explain(bucket, err)
	})
	if err != nil {
		return nil, "", err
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
	out, err := reading(s, bucket, func(options func(*s3.Options)) (*s3.GetObjectOutput, error) {
		return s.get(ctx, bucket, key, byteRange(offset, length), options)
	})
	if err != nil {
		return nil, "", err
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
