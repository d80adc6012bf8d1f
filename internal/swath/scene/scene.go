// Package scene reads and writes scenes as Avro container files.
package scene

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/skybeam-project/skybeam/schema"
)

// Magic begins every Avro container file.
const Magic = "Obj\x01"

// MaxSamples bounds a scene's width x lines x channels, so that a worker can hold it.
const MaxSamples = 13_000_000

var stripSchema = sync.OnceValue(func() *avro.Schema { return avro.MustParse(schema.SceneAvro) })

// Writer writes one scene, with each strip in a block of its own.
type Writer struct {
	file  *ocf.Writer
	scene *schema.Scene // until it has been written
}

// NewWriter starts a scene. Zstandard has a checksum, which Avro's deflate lacks.
func NewWriter(w io.Writer, scene *schema.Scene) (*Writer, error) {
	codec, err := ocf.ZstdCodec([]zstd.EOption{zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true)}, nil)
	if err != nil {
		return nil, err
	}
	file, err := ocf.NewWriter(w, stripSchema(), ocf.WithCodec(codec), ocf.WithBlockCount(1), ocf.WithSchema(schema.SceneAvro),
		ocf.WithMetadata(map[string][]byte{schema.SceneVersionKey: []byte(strconv.Itoa(schema.SceneVersion))}))
	return &Writer{file, scene}, err
}

// Write adds a strip.
func (w *Writer) Write(strip *schema.Strip) error {
	record := *strip
	record.Scene, w.scene = w.scene, nil
	return w.file.Encode(&record)
}

// Close finishes the scene.
func (w *Writer) Close() error { return w.file.Close() }

// ErrDamaged marks a fault in a scene's bytes, as against one in reaching them.
var ErrDamaged = errors.New("the scene is damaged")

// source remembers a failure of the storage, which the Avro reader would report as it does damage.
type source struct {
	io.Reader
	failure error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped one is a lost connection
		s.failure = err
	}
	return n, err
}

// Read passes a scene's description to begin and then, unless strip is nil, each strip, which is valid
// only during its call. It stops at the first damage, with an error that is ErrDamaged.
func Read(r io.Reader, begin func(*schema.Scene), strip func(*schema.Strip)) error {
	from := &source{Reader: r}
	damaged := func(err error) error {
		if from.failure != nil {
			return from.failure
		}
		return fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	var refusal error
	file, err := ocf.NewReader(bufio.NewReaderSize(from, 1<<20), ocf.WithMaxBlockBytes(8<<20), ocf.WithMaxDecompressedBlockBytes(8<<20),
		ocf.WithReaderSchemaFunc(func(file *ocf.Reader) (*avro.Schema, error) {
			refusal = checkVersion(string(file.Metadata()[schema.SceneVersionKey]))
			return stripSchema(), refusal
		}))
	if refusal != nil {
		return refusal
	} else if err != nil {
		return damaged(err)
	}
	defer file.Close()
	var record schema.Strip
	if err := file.Decode(&record); err != nil {
		return damaged(err)
	}
	scene := record.Scene
	if !plausible(scene) {
		return damaged(errors.New("its description is impossible, or it is larger than Skybeam's own"))
	}
	begin(scene)
	for i := 0; i < scene.Strips && strip != nil; i++ {
		if i > 0 {
			record = schema.Strip{}
			if err := file.Decode(&record); err != nil {
				return damaged(err)
			}
		}
		if !fits(&record, scene) {
			return damaged(errors.New("a strip does not fit it"))
		}
		strip(&record)
	}
	return nil
}

func checkVersion(text string) error {
	version, err := strconv.Atoi(text)
	if err != nil {
		return errors.New("it is an Avro file, but not a scene; make scenes with skybeam scenes")
	}
	if version > schema.SceneVersion {
		return fmt.Errorf("scene format %d is from a newer Skybeam; upgrade this one", version)
	}
	return nil
}

func plausible(s *schema.Scene) bool {
	if s == nil || s.Width < 2 || s.Width > 1<<14 || s.Lines < 1 || s.Lines > 1<<14 || s.Lines%schema.StripLines != 0 || s.Bits != 8 && s.Bits != 10 {
		return false
	}
	if len(s.Channels) == 0 || s.Width*s.Lines*max(len(s.Channels), 3) > MaxSamples || s.Strips < 1 || s.Strips > s.Lines/schema.StripLines {
		return false
	}
	for _, c := range s.Channels {
		// The warp aligns the channels within two strips.
		if !(max(math.Abs(c.ColumnOffset), math.Abs(c.LineOffset)) <= schema.StripLines/2) {
			return false
		}
	}
	for _, state := range s.Navigation.States {
		if p := state.Position; !(math.Abs(math.Hypot(math.Hypot(p[0], p[1]), p[2])-7.4e6) < 1e6) {
			return false
		}
	}
	first, o := float64(s.Navigation.Start), s.Optics
	return s.LinePeriod > 1e-3 && o.Step > 1e-4 && o.Step*float64(s.Width)/2+math.Abs(o.Roll) < 60 &&
		s.Start+o.Delay > first+1 && s.LineTime(float64(s.Lines))+o.Delay < first+float64(len(s.Navigation.States)-2)
}

func fits(strip *schema.Strip, s *schema.Scene) bool {
	samples := schema.StripLines * s.Width
	for _, band := range strip.Bands {
		if len(band.Pixels) != samples*s.SampleBytes() || band.Missing != nil && len(*band.Missing) != samples/8 {
			return false
		}
	}
	return strip.FirstLine >= 0 && strip.FirstLine < s.Lines && strip.FirstLine%schema.StripLines == 0
}
