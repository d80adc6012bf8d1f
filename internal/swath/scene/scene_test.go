package scene

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

func small() (*schema.Scene, *schema.Strip) {
	state := schema.State{Position: [3]float64{7.2e6, 0, 0}, Velocity: [3]float64{0, 0, 7e3}}
	scene := &schema.Scene{
		Camera: new(2), StationHeader: new([]byte("<a/>")), Width: 2, Lines: 8, Strips: 1, Bits: 8, Start: 2, LinePeriod: 0.1,
		Channels: []schema.Channel{{Number: 1}}, Optics: schema.Optics{Step: 0.1},
		Navigation: schema.Navigation{States: slices.Repeat([]schema.State{state}, 6)},
	}
	return scene, &schema.Strip{LineTimes: []float64{2}, Bands: []schema.Band{{Channel: 1, Pixels: make([]byte, 16), Missing: &[]byte{1, 0}}}}
}

func encode(t testing.TB, scene *schema.Scene, strip *schema.Strip) []byte {
	var file bytes.Buffer
	w, err := NewWriter(&file, scene)
	testkit.Must(t, err)
	testkit.Must(t, errors.Join(w.Write(strip), w.Close()))
	return file.Bytes()
}

func TestRoundTrip(t *testing.T) {
	scene, strip := small()
	var got schema.Strip
	testkit.Must(t, Read(bytes.NewReader(encode(t, scene, strip)), func(*schema.Scene) {}, func(s *schema.Strip) { got = *s }))
	strip.Scene = scene
	if !reflect.DeepEqual(&got, strip) {
		t.Errorf("got %+v", got)
	}
}

func TestImpossibleScenesAreDamaged(t *testing.T) {
	for i, spoil := range []func(*schema.Scene, *schema.Strip){
		func(s *schema.Scene, _ *schema.Strip) { s.Width = 3 },
		func(s *schema.Scene, _ *schema.Strip) { s.Lines = 1 << 30 },
		func(s *schema.Scene, _ *schema.Strip) { s.Navigation.States = nil },
		func(s *schema.Scene, _ *schema.Strip) { s.Strips = 0 },
		func(s *schema.Scene, _ *schema.Strip) { s.Channels[0].LineOffset = 5 },
		func(_ *schema.Scene, s *schema.Strip) { s.FirstLine = 8 },
	} {
		scene, strip := small()
		spoil(scene, strip)
		if err := Read(bytes.NewReader(encode(t, scene, strip)), func(*schema.Scene) {}, func(*schema.Strip) {}); !errors.Is(err, ErrDamaged) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func TestAFailureOfStorageIsNotDamage(t *testing.T) {
	scene, strip := small()
	file, lost := encode(t, scene, strip), errors.New("connection lost")
	err := Read(io.MultiReader(bytes.NewReader(file[:len(file)-30]), iotest.ErrReader(lost)), func(*schema.Scene) {}, nil)
	if !errors.Is(err, lost) || errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

// What Read accepts, the warp must be able to load.
func FuzzRead(f *testing.F) {
	scene, strip := small()
	f.Add(encode(f, scene, strip))
	f.Fuzz(func(_ *testing.T, file []byte) {
		var image warp.Image
		_ = Read(bytes.NewReader(file), func(s *schema.Scene) { image.Reset(s, []int{1}) }, image.Load)
	})
}
