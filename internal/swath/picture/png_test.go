package picture

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

func TestJoinedPiecesAreOnePNG(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 6))
	var encoder Encoder
	for trial := range 30 {
		f := []Format{{0, 1, 1}, {0, 1, 2}, {0, 3, 1}}[trial%3]
		f.Width = 1 + random.IntN(700)
		var want []byte
		var pieces []Piece
		for i := range 4 {
			rows := random.IntN(3)*random.IntN(60) + i/3 // some have none
			data := make([]byte, rows*f.rowBytes())
			_, _ = rand.NewChaCha8([32]byte{byte(trial), byte(i)}).Read(data) // it does not fail
			var out bytes.Buffer
			testkit.Must(t, encoder.Encode(&out, f, slices.Chunk(data, f.rowBytes())))
			want, pieces = append(want, data...), append(pieces, Piece{int64(rows), int64(out.Len()), func(w io.Writer, offset, size int64) error {
				_, err := w.Write(out.Bytes()[offset:][:size])
				return err
			}})
		}
		var file bytes.Buffer
		testkit.Must(t, Join(&file, f, pieces))
		decoded, err := png.Decode(&file)
		testkit.Must(t, err)
		var got []byte
		switch p := decoded.(type) {
		case *image.Gray:
			got = p.Pix
		case *image.Gray16:
			got = p.Pix
		case *image.RGBA:
			for pixel := range slices.Chunk(p.Pix, 4) {
				got = append(got, pixel[:3]...)
			}
		}
		if !bytes.Equal(got, want) {
			t.Fatalf("%+v gives other pixels", f)
		}
	}
}

func TestRectifiedColumnsAreEvenOnTheGround(t *testing.T) {
	s := &schema.Scene{Width: 1568, LinePeriod: 0.1538927, Optics: schema.Optics{Step: 0.0703, Roll: 2}}
	// A ray from 7196 km meets a circle of 6371 km.
	km := func(column int32) float64 {
		sin, cos := math.Sincos(((float64(column)/256-783.5)*0.0703 + 2) * math.Pi / 180)
		return 6371 * math.Asin(sin*(7196*cos-math.Sqrt(6371*6371-7196*7196*sin*sin))/6371)
	}
	columns := NewFrame(s, true, false).Columns
	for i, column := range columns {
		if miss := km(column) - km(0) - float64(i)*6.55*s.LinePeriod; math.Abs(miss) > 0.05 {
			t.Fatalf("column %d is %.2f km off", i, miss)
		}
	}
	if last := columns[len(columns)-1]; last < 1566<<8 {
		t.Errorf("the last column is the scan's %d", last>>8)
	}
}
