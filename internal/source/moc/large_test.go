package moc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/schema/option"
)

func fitsOf(ordering string, values []uint64) []byte {
	header := func(cards ...string) (text string) {
		for card := range slices.Chunk(cards, 2) {
			text += fmt.Sprintf("%-8s= %-70s", card[0], card[1])
		}
		return fmt.Sprintf("%-2880s", text+"END")
	}
	data := []byte(header("SIMPLE", "T", "NAXIS", "0") + header("XTENSION", "'BINTABLE'", "NAXIS", "2", "NAXIS1", "8",
		"NAXIS2", fmt.Sprint(len(values)), "TFIELDS", "1", "TFORM1", "'K'", "ORDERING", "'"+ordering+"'"))
	data, _ = binary.Append(data, binary.BigEndian, values)
	return data
}

func TestALargeMOCIsReadWithinTheBudgetOrNamesOneThatWorks(t *testing.T) {
	for seed := range uint64(3) {
		r := rand.New(rand.NewPCG(seed, 9))
		order := 9 + r.IntN(20)
		var spans []healpix.Span
		var unique, ranges []uint64
		var words []string
		for range 20_000 + r.IntN(20_000) {
			cell := healpix.Cell{Order: order, Index: r.Uint64N(12 << (2 * order))}
			spans, words = append(spans, cell.Span()), append(words, fmt.Sprint(cell.Index))
			unique, ranges = append(unique, 4<<(2*order)+cell.Index), append(ranges, uint64(cell.Span().First), uint64(cell.Span().End))
		}
		want := healpix.NewCoverage(spans)
		for form, data := range map[string][]byte{
			"NUNIQ": fitsOf("NUNIQ", unique), "RANGE": fitsOf("RANGE", ranges),
			"text": fmt.Appendf(nil, "%d/%s", order, strings.Join(words, []string{" ", ",", " # 1/2, x\n"}[seed])),
			"JSON": fmt.Appendf(nil, `{"%d": [%s]}`, order, strings.Join(words, ", ")),
		} {
			file := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
			_, err := parse(file, 1<<20)
			_, advice, _ := strings.Cut(fmt.Sprint(option.Flags.Wrap(err)), "--memory ")
			var mebibytes int64
			if _, scanErr := fmt.Sscanf(advice, "%dMiB", &mebibytes); scanErr != nil {
				t.Fatalf("seed %d, %s: a small budget gives %v", seed, form, err)
			}
			got, err := parse(file, mebibytes<<20)
			if err != nil || cap(got) != len(words) || !slices.Equal(healpix.NewCoverage(got), want) {
				t.Errorf("seed %d, %s: got room for %d spans where %d were written, or other spans: %v", seed, form, cap(got), len(words), err)
			}
		}
	}
}
