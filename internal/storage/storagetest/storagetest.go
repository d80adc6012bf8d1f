// Package storagetest gives tests storage of every kind, served on loopback.
// Its functions set the environment with t.Setenv, so child processes reach the
// same storage, and no cloud client looks for the metadata service.
package storagetest

import (
	"crypto/rand"
	"path/filepath"
	"strings"
	"testing"
)

// Each runs test on an empty folder of every kind of storage that can be written.
func Each(t *testing.T, test func(t *testing.T, root string)) {
	t.Run("local", func(t *testing.T) { test(t, t.TempDir()) })
	EachRemote(t, test)
}

// EachRemote is Each without the local disk.
func EachRemote(t *testing.T, test func(t *testing.T, root string)) {
	t.Run("gs", func(t *testing.T) { test(t, GCS(t)) })
	t.Run("s3", func(t *testing.T) { test(t, S3(t)) })
	t.Run("hdfs", func(t *testing.T) { test(t, HDFS(t)) })
}

// EachObjectStore runs test on a GCS and an S3 emulator.
func EachObjectStore(t *testing.T, test func(t *testing.T, server *Server)) {
	t.Run("gs", func(t *testing.T) { test(t, GCSServer(t)) })
	t.Run("s3", func(t *testing.T) { test(t, S3Server(t)) })
}

// GCS returns the URL of an empty bucket on an emulator.
func GCS(t testing.TB) string { return GCSServer(t).URL }

// S3 returns the URL of an empty bucket on an emulator.
func S3(t testing.TB) string { return S3Server(t).URL }

// FlakyGCS is GCS with the faults of Flaky.
func FlakyGCS(t testing.TB) string { return GCSServer(t).Inject(Flaky()).URL }

// FlakyS3 is S3 with the faults of Flaky.
func FlakyS3(t testing.TB) string { return S3Server(t).Inject(Flaky()).URL }

func newBucketName() string { return "test-" + strings.ToLower(rand.Text()[:8]) }

// isolate keeps the cloud clients from the metadata service and the user's own settings.
func isolate(t testing.TB) {
	nowhere := filepath.Join(t.TempDir(), "none")
	for name, value := range map[string]string{
		"GOOGLE_CLOUD_UNIVERSE_DOMAIN":       "googleapis.com",
		"AWS_EC2_METADATA_DISABLED":          "true",
		"AWS_ACCESS_KEY_ID":                  "test",
		"AWS_SECRET_ACCESS_KEY":              "test",
		"AWS_CONFIG_FILE":                    nowhere,
		"AWS_SHARED_CREDENTIALS_FILE":        nowhere,
		"AWS_PROFILE":                        "",
		"AWS_REQUEST_PAYER":                  "",
		"AWS_REGION":                         "",
		"AWS_DEFAULT_REGION":                 "",
		"AWS_ENDPOINT_URL_S3":                "",
		"AWS_WEB_IDENTITY_TOKEN_FILE":        "",
		"AWS_CONTAINER_CREDENTIALS_FULL_URI": "",

		"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI": "",
	} {
		t.Setenv(name, value)
	}
}
