package hats

import (
	"encoding/json"
	"testing"

	"github.com/skybeam-project/skybeam/schema"
)

// If the identity changed, every stored index would lose its margin and refuse an append.
func TestAReleasedIndexKeepsItsIdentity(t *testing.T) {
	const manifest, identity = `{
	"skybeam_index": 1,
	"rows": 1,
	"margin_arcsec": 5,
	"next_row_number": 1,
	"fingerprint": "3b8d8cac97a866d7842e3cbd7251f1066cacbdac08ed0d2e6aafdce8e2d78138",
	"sources": [
		{
			"name": "v1.vot",
			"digest": "3ac2298b9a4f27e736ad2bd0dfd0eca5",
			"checksum": "82172a7f",
			"place": "82e985cd8b565ec9b70474bc027e817a",
			"version": "1798899797223616582"
		}
	]
}`, "856b28f43b48147a"
	var m schema.IndexManifest
	if err := json.Unmarshal([]byte(manifest), &m); err != nil {
		t.Fatal(err)
	}
	m.Sources[0].Size, m.Units = 1, map[string]string{"ra": "deg"}
	if got := identityOf(&m); got != identity {
		t.Errorf("the identity is %s, want %s", got, identity)
	}
}
