package service_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/service"
)

func TestOnlyThoseWhomTheServerIsForAreAdmitted(t *testing.T) {
	const token = "a-token-of-some-length"
	plain, guarded := start(t, service.Config{AllowedHosts: []string{"xmatch.example"}}), start(t, service.Config{Token: token})
	for _, test := range []struct {
		client
		path, headers string
		want          int
	}{
		{plain, "/", "", 200},
		{plain, "/", "Host=localhost:99", 200},
		{plain, "/", "Host=[::1]:99", 200},
		{plain, "/", "Host=other.example", 403},
		{plain, "/", "Host=127.0.0.1.other.example", 403},
		{plain, "/", "Host=XMatch.example|Origin=https://xmatch.example", 200},
		{plain, "/", "Origin=" + plain.url, 200},
		{plain, "/", "Origin=http://127.0.0.1:1", 403},
		{plain, "/", "Origin=null", 403},
		{plain, "/catalogues", "Sec-Fetch-Site=cross-site|Sec-Fetch-Dest=image", 403},
		{plain, "/", "Sec-Fetch-Site=cross-site|Sec-Fetch-Dest=document", 200},
		{guarded, "/", "", 401},
		{guarded, "/metrics", "Authorization=Bearer " + token + "x", 401},
		{guarded, "/jobs", "Authorization=Bearer ", 401},
		{guarded, "/", "Authorization=Bearer " + token, 200},
		{guarded, "/", "Authorization=Basic bWU6YS10b2tlbi1vZi1zb21lLWxlbmd0aA==", 200},
		{guarded, "/", "Authorization=Bearer " + token + "|Origin=https://other.example", 403},
		{guarded, "/healthz", "", 200},
	} {
		request, err := test.request(t.Context(), test.path)
		testkit.Must(t, err)
		for header := range strings.SplitSeq(test.headers, "|") {
			if name, value, _ := strings.Cut(header, "="); name == "Host" {
				request.Host = value
			} else if name != "" {
				request.Header.Set(name, value)
			}
		}
		r, err := send(request)
		testkit.Must(t, err)
		if r.StatusCode != test.want {
			t.Errorf("%s with %s: %s, want %d", test.path, test.headers, r.Status, test.want)
		}
	}
}

func TestAnUnsafeServerDoesNotStart(t *testing.T) {
	for want, config := range map[string]service.Config{
		"listen=:0 can be reached":        {Listen: ":0"},
		"listen=0.0.0.0:0 can be reached": {Listen: "0.0.0.0:0"},
		"at least 16 characters":          {Token: "short"},
		"pass one of them":                {Token: "a-token-of-some-length", Public: true},
		"go together":                     {KeyFile: "key.pem"},
		"must be HOST:PORT":               {Listen: "8080"},
		"two catalogues are named":        {Catalogs: []service.Catalog{{Path: "a/gaia.hats"}, {Path: "b/Gaia.csv.gz"}}},
		"write NAME=PATH":                 {Catalogs: []service.Catalog{{Path: "tiles/*.fits"}}},
	} {
		if _, err := service.Start(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(http.NotFoundHandler()) // of a certificate for loopback, and a client that trusts it
	defer lender.Close()
	own := lender.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(own.PrivateKey)
	testkit.Must(t, err)
	c := start(t, service.Config{
		CertificateFile: write(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate[0]}))),
		KeyFile:         write(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))),
	})
	response, err := lender.Client().Get(c.url + "/healthz")
	testkit.Must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.TLS == nil {
		t.Errorf("%s gives %s", c.url, response.Status)
	}
}
