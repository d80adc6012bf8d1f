package launch

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/storage"
)

// provenance returns JSON that says what made an output. It has no date, so that
// a job gives the same bytes again, and is ASCII, which is all that FITS allows.
func (r Recipe) provenance() string {
	var job any
	encoded, _ := json.Marshal(r.Options) // the fingerprint reports options that cannot be encoded
	_ = json.Unmarshal(encoded, &job)
	encoded, _ = json.Marshal(map[string]any{"version": engine.Version(), "job": stated(job)})
	var text strings.Builder
	for _, unit := range utf16.Encode([]rune(string(encoded))) {
		if unit < 0x7f {
			text.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	return text.String()
}

// longestList keeps the cells of a MOC out of every piece of the output.
const longestList = 1000

// stated returns decoded JSON without the options that were left as they are, and without the secrets in URLs.
func stated(value any) any {
	switch v := value.(type) {
	case string:
		return storage.Redact(v)
	case []any:
		if len(v) > longestList {
			return fmt.Sprint(len(v), " items")
		}
		for i := range v {
			v[i] = stated(v[i])
		}
	case map[string]any:
		if _, isInput := v["Path"]; isInput && v["Name"] != nil {
			delete(v, "Path")
		}
		for key := range v {
			v[key] = stated(v[key])
			if v[key] == nil || v[key] == "" || v[key] == false || v[key] == 0.0 {
				delete(v, key)
			}
		}
		if len(v) == 0 {
			return nil
		}
	}
	return value
}
