// Package fits reads and writes FITS tables, as version 4.0 of the standard defines them.
package fits

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/ecsv"
	"github.com/skybeam-project/skybeam/schema"
)

// Magic starts every FITS file.
const Magic = "SIMPLE  ="

const (
	blockSize = 2880
	cardSize  = 80
)

// header is the keywords of one HDU, with strings unquoted.
type header struct {
	values map[string]string
	size   int64
	// comments is the text of the COMMENT cards, with astropy's continued lines joined.
	comments []byte
}

// readHeader returns io.EOF if the stream ends before the header starts.
func readHeader(stream *table.Stream) (*header, error) {
	h := &header{values: map[string]string{}}
	block, last := make([]byte, blockSize), ""
	for h.size < table.MaxHeaderSize {
		n, end, err := stream.Fill(block)
		switch {
		case err != nil:
			return nil, err
		case h.size == 0 && !startsHeader(string(block[:n])):
			return nil, io.EOF // the standard allows other records after the last HDU
		case end:
			return nil, table.ErrTruncated
		}
		h.size += blockSize
		for cards := string(block); cards != ""; cards = cards[cardSize:] {
			switch key := strings.TrimSpace(cards[:8]); {
			case key == "END":
				return h, nil
			case key == "CONTINUE" && strings.HasSuffix(h.values[last], "&") && len(h.values[last]) < maxStringSize:
				more := parseValue(cards[8:cardSize])
				h.values[last] = strings.TrimSuffix(h.values[last], "&") + more
			case key == "COMMENT":
				if text := strings.TrimRight(cards[8:cardSize], " "); len(text) == astropyLine+1 && text[astropyLine] == '\\' {
					h.comments = append(h.comments, text[:astropyLine]...)
				} else {
					h.comments = append(append(h.comments, text...), '\n')
				}
			case cards[8] == '=':
				h.values[key] = parseValue(cards[9:cardSize])
				last = key
			}
		}
	}
	return nil, table.ErrLongHeader
}

// astropyLine is where astropy cuts a line of its YAML.
const astropyLine = 70

// The comments that astropy's YAML lies between.
const (
	astropyBegin = "--BEGIN-ASTROPY-SERIALIZED-COLUMNS--"
	astropyEnd   = "--END-ASTROPY-SERIALIZED-COLUMNS--"
)

// describe gives fields the descriptions, UCDs, frames and masks that astropy keeps as YAML in comments.
// YAML that cannot be read is passed over, since the table is whole without it.
func (h *header) describe(fields []schema.Field) {
	_, yaml, found := bytes.Cut(h.comments, []byte(astropyBegin+"\n"))
	if !found {
		return
	}
	yaml, _, _ = bytes.Cut(yaml, []byte(astropyEnd))
	described, _ := ecsv.ParseHeader(yaml)
	table.Describe(fields, described)
}

// maxStringSize is where a continued string is cut.
const maxStringSize = 8 << 10

func startsHeader(block string) bool {
	start := block[:min(len(block), 8)]
	return start != "" && (strings.HasPrefix("XTENSION", start) || strings.HasPrefix(Magic, start))
}

func parseValue(s string) string {
	s = strings.TrimSpace(strings.ToValidUTF8(s, "\ufffd"))
	if !strings.HasPrefix(s, "'") {
		value, _, _ := strings.Cut(s, "/")
		return strings.TrimSpace(value)
	}
	end := 1
	for end < len(s) && (s[end] != '\'' || strings.HasPrefix(s[end:], "''")) {
		if s[end] == '\'' {
			end++
		}
		end++
	}
	return strings.TrimRight(strings.ReplaceAll(s[1:end], "''", "'"), " ")
}

// count returns a keyword that is a size, or absent if there is none.
func (h *header) count(key string, absent int64) (int64, error) {
	text, ok := h.values[key]
	if !ok && absent >= 0 {
		return absent, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 || n > maxDataSize {
		return 0, fmt.Errorf("its header has %s = %q, which is not a possible size", key, text)
	}
	return n, nil
}

const (
	required    = -1
	maxDataSize = 1 << 52
)

// real returns a keyword that is a number, or absent if there is none.
func (h *header) real(key string, absent float64) (float64, error) {
	text := h.values[key]
	if text == "" {
		return absent, nil
	}
	f, err := strconv.ParseFloat(strings.Replace(strings.ToUpper(text), "D", "E", 1), 64)
	if err != nil {
		return 0, fmt.Errorf("its header has %s = %q, which is not a number", key, text)
	}
	return f, nil
}

// of returns a keyword of column n.
func (h *header) of(stem string, n int) string {
	return strings.TrimSpace(h.values[stem+strconv.Itoa(n)])
}

func (h *header) scaling(n int) (scale, zero float64, err error) {
	scale, err1 := h.real(fmt.Sprint("TSCAL", n), 1)
	zero, err2 := h.real(fmt.Sprint("TZERO", n), 0)
	return scale, zero, cmp.Or(err1, err2)
}

// frameKey is Skybeam's keyword for a column's Frame. RADESYS cannot serve, since a match has columns of several frames.
const frameKey = "TFRAM"

// epochKey is Skybeam's keyword for a column's Epoch.
const epochKey = "TEPOC"

// nameKey is Skybeam's keyword for a name that is too long for TTYPE.
const nameKey = "TLONG"

// inheritFrame takes the primary header's frame, if this one gives none.
func (h *header) inheritFrame(primary *header) {
	keys := []string{"RADESYS", "RADECSYS", "EQUINOX"}
	if !slices.ContainsFunc(keys, func(key string) bool { return h.values[key] != "" }) {
		for _, key := range keys {
			h.values[key] = primary.values[key]
		}
	}
}

// frame returns the system of the table's equatorial positions.
func (h *header) frame() string {
	return table.SystemOf(cmp.Or(h.values["RADESYS"], h.values["RADECSYS"]), h.values["EQUINOX"])
}

// dataSize returns the bytes of the HDU's data, without padding.
func (h *header) dataSize() (int64, error) {
	bitpix, err1 := h.real("BITPIX", 8)
	axes, err2 := h.count("NAXIS", required)
	extra, err3 := h.count("PCOUNT", 0)
	groups, err4 := h.count("GCOUNT", 1)
	if err := cmp.Or(err1, err2, err3, err4); err != nil || axes == 0 {
		return 0, err
	}
	elements := 1.0
	for i := range axes {
		n, err := h.count(fmt.Sprint("NAXIS", i+1), required)
		if err != nil {
			return 0, err
		}
		if i > 0 || n > 0 || h.values["GROUPS"] != "T" {
			elements *= float64(n)
		}
	}
	size := math.Abs(bitpix) / 8 * float64(groups) * (float64(extra) + elements)
	if size > maxDataSize || math.IsNaN(size) {
		return 0, errors.New("its header gives an impossible size for the data")
	}
	return int64(size), nil
}
