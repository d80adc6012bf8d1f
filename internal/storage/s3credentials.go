package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

var (
	errBadCredentials = errors.New("the AWS credentials do not work")

	// S3's codes for a request that it would refuse whatever it asked for.
	expiredCodes = []string{"ExpiredToken", "TokenRefreshRequired"}
	invalidCodes = []string{"InvalidToken", "InvalidAccessKeyId", "SignatureDoesNotMatch"}
)

// credentialsCause returns nil unless S3's code blames the credentials.
func credentialsCause(code string) error {
	switch {
	case slices.Contains(expiredCodes, code):
		return badCredentials("have expired (" + code + "); renew them")
	case slices.Contains(invalidCodes, code):
		return badCredentials("are not valid (" + code + "); correct them")
	}
	return nil
}

func badCredentials(why string) error {
	return &cause{text: "access denied: the AWS credentials " + why, is: errors.Join(fs.ErrPermission, errBadCredentials)}
}

// explainedCredentials puts a failure to renew credentials, such as those of a single sign-on, in our own words.
type explainedCredentials struct{ aws.CredentialsProvider }

func (c explainedCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	found, err := c.CredentialsProvider.Retrieve(ctx)
	if err == nil || ctx.Err() != nil {
		return found, err
	}
	if strings.Contains(strings.ToLower(err.Error()), "expired") {
		return found, badCredentials("have expired; renew them")
	}
	return found, &cause{text: fmt.Sprintf("cannot get the AWS credentials: %.200v", err), transient: true}
}

// reading sends a request that only reads. If S3 rejects the credentials it is sent without any, since the bucket may be public.
func reading[T any](s *s3Store, bucket string, send func(options func(*s3.Options)) (T, error)) (T, error) {
	unsigned := func(o *s3.Options) {
		s.in(bucket)(o)
		o.Credentials = nil
	}
	if _, isPublic := s.public.Load(bucket); isPublic {
		result, err := send(unsigned)
		if !errors.Is(err, fs.ErrPermission) {
			return result, err
		}
		s.public.Delete(bucket) // the credentials may have been renewed since
	}
	result, rejection := send(s.in(bucket))
	if !errors.Is(rejection, errBadCredentials) {
		return result, rejection
	}
	result, err := send(unsigned)
	if errors.Is(err, fs.ErrPermission) {
		return result, rejection
	}
	s.public.Store(bucket, true)
	return result, err
}
