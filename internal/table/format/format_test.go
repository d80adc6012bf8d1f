package format

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

func TestAnOutputsNameGivesItsFormat(t *testing.T) {
	for name, want := range map[string]Extension{
		"": CSV, "/dev/stdout": CSV, "/dev/shm/a.fits": ".fits", "a.csv/": Parquet, "a.fits.PQ": ".pq", "A.TSV.GZ": ".tsv.gz",
		"a": "", "a.gz": "", "a.fits.gz": "", "a.csv/b": "",
	} {
		if got, err := ForOutput(name); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v", name, got, err)
		}
	}
}

func TestWhatEveryWriterJoinsIsKnownByItsFirstBytes(t *testing.T) {
	fields := []schema.Field{{Name: "ra", Type: schema.Float64}, {Name: "dec", Type: schema.Float64}}
	for extension, writer := range writers(`{"by":"a test"}`) {
		t.Run(string(extension), func(t *testing.T) {
			encoder, want := writer.NewEncoder(fields, 1<<20), []float64{1.5, 2.25, -3}
			var pieces []table.Piece
			for _, value := range want {
				var piece bytes.Buffer
				rows := schema.NewBatch(fields)
				schema.Append(&rows[0], 10.5)
				schema.Append(&rows[1], value)
				encoder.Begin(&piece)
				testkit.Must(t, errors.Join(encoder.Write(rows), encoder.End()))
				pieces = append(pieces, table.Piece{Rows: 1, Size: int64(piece.Len()), CopyTo: func(w io.Writer, offset, size int64) error {
					_, err := w.Write(piece.Bytes()[offset : offset+size])
					return err
				}})
			}
			var file bytes.Buffer
			testkit.Must(t, writer.Join(&file, fields, pieces))
			src, err := table.NewSource(bytes.NewReader(file.Bytes()), int64(file.Len()))
			testkit.Must(t, err)
			head, _, err := src.Head(0, 1024)
			testkit.Must(t, err)
			opened, err := OpenerFor(head)(src, func([]schema.Field) bool { return true })
			testkit.Must(t, err)
			r, err := opened.Read(opened.Parts(1 << 30)[0], []int{1})
			testkit.Must(t, err)
			defer r.Close()
			got := schema.NewColumn(&fields[1])
			for _, err := r.Next(); !errors.Is(err, io.EOF); _, err = r.Next() {
				testkit.Must(t, err)
				testkit.Must(t, r.Append(&got, 0, schema.Float64, nil))
			}
			if !slices.Equal(schema.Values[float64](&got), want) || src.Packed() != strings.HasSuffix(string(extension), ".gz") {
				t.Errorf("got %v, compressed: %v", schema.Values[float64](&got), src.Packed())
			}
		})
	}
}

func TestForeignFormatsAreNamed(t *testing.T) {
	for text, name := range map[string]string{
		"\x89HDF\r\n\x1a\n": "HDF5", "\xd0\xcf\x11\xe0": ".xls", "::script::::\n": "SIMBAD script", "a & b & c \\\\\n": "LaTeX", "% mine\n\\begin{table}\n": "LaTeX",
		"#K IRAF = NOAO/IRAFV2.16 version %-23s\n": "DAOPHOT", "#N ID \\\n#U ## \\\n#F %-9d\n": "DAOPHOT",
		"FORMAT = Name, Type, Ra, Dec\n": "LOFAR", "# (Name, Type, Ra, Dec, I) = format\n": "LOFAR", strings.Repeat("\x00", 257) + "ustar\x0000": "archive",
	} {
		if _, err := OpenerFor([]byte(text))(nil, nil); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
