package swath

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/swath/picture"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// PictureOptions says how to draw the passes as they were scanned.
type PictureOptions struct {
	RGB     []int // channels; by default they are chosen by their contrast
	Rectify bool
	Flip    bool // turns the passes that have no orbit
}

// Sheet is the pictures of one sweep: one for each channel, and one in colour.
type Sheet struct {
	Prefix  string // of their names
	Frame   picture.Frame
	NorthUp bool
	Sources []int
	// RGB holds the bands that the user chose. Colourless says that the sweep lacks one.
	RGB        []int
	Colourless bool
}

func (l *Layout) planPictures(options *PictureOptions) error {
	sweeps, taken := sweepsOf(l.Sources), map[string]int{}
	var found []schema.Channel
	for _, sweep := range sweeps {
		s := &l.Sources[sweep[len(sweep)/2]].Scene
		sheet, turned := Sheet{Sources: sweep, NorthUp: s.IsPlaced(), Colourless: !hasChannels(s, options.RGB)}, options.Flip
		if sheet.NorthUp {
			turned = s.Navigation.States[len(s.Navigation.States)/2].Velocity[2] > 0
		}
		sheet.Frame = picture.NewFrame(s, options.Rectify, turned)
		if len(sweeps) > 1 {
			name := NameOf(meteor.UTC(l.Sources[sweep[0]].Scene.Start), s.Satellite, KindOf(s))
			taken[name]++
			sheet.Prefix = name + "-"
			if taken[name] > 1 {
				sheet.Prefix = fmt.Sprint(name, "-", taken[name], "-")
			}
		}
		for _, number := range options.RGB {
			sheet.RGB = append(sheet.RGB, slices.IndexFunc(s.Channels, func(c schema.Channel) bool { return c.Number == number }))
		}
		if sheet.Colourless {
			l.LeftOut = append(l.LeftOut, option.Sprintf("%scolour.png: its pass has channels %v; choose among them with %s", sheet.Prefix, numbersOf(s.Channels), option.RGB))
		}
		for i, number := range sweep {
			source := &l.Sources[number]
			source.Sheet, source.Rows = len(l.Sheets), source.Scene.Lines
			if i+1 < len(sweep) {
				source.Rows = l.lineOf(sweep[i+1], number)
			}
		}
		l.Sheets, found = append(l.Sheets, sheet), append(found, s.Channels...)
	}
	if !slices.ContainsFunc(l.Sheets, func(s Sheet) bool { return !s.Colourless }) {
		return errLacksChannels(option.RGB, options.RGB, found)
	}
	return nil
}

// scanner is a lane that holds a whole scene.
type scanner struct {
	lane
	scan picture.Scan
}

func (s *scanner) load(number int64) (*Source, error) {
	source := &s.layout.Sources[number]
	s.scan.Reset(&source.Scene)
	return source, s.read(source, nil, s.scan.Load)
}

// NewShadeCounter returns a lane that counts the values in each scene, since a colour is stretched over a whole sweep.
func NewShadeCounter(area *staging.Area) (Noter, error) {
	l, err := newLane(area)
	s := scanner{lane: l}
	return newNoter(area, func(number int64) ([]picture.Counts, error) {
		defer area.Progress.Advance(Cutting, StageTotal/int64(len(s.layout.Sources)))
		source, err := s.load(number)
		return s.scan.Count(source.Rows), err
	}), err
}

// palette is the colours of a sheet.
type palette struct {
	Colours picture.Colours
	Dark    bool
}

// ChooseColours stages each sheet's colours, from the named counts. It returns the number of scenes.
func ChooseColours(area *staging.Area, names []string) (scenes int, err error) {
	layout, err := LayoutOf(area)
	if err != nil {
		return 0, err
	}
	counts, err := takeNotes[[]picture.Counts](area, names, len(layout.Sources))
	if err != nil {
		return 0, err
	}
	colours := make([]palette, len(layout.Sheets))
	for i, sheet := range layout.Sheets {
		total := make([]picture.Counts, len(counts[sheet.Sources[0]]))
		for _, number := range sheet.Sources {
			for band := range total {
				for value, n := range counts[number][band] {
					total[band][value] += n
				}
			}
		}
		if !sheet.Colourless {
			s := &layout.Sources[sheet.Sources[0]].Scene
			colours[i].Colours = picture.ColoursOf(total, sheet.RGB)
			var channels []int
			for _, c := range s.Channels {
				channels = append(channels, c.Number)
			}
			colours[i].Dark = colours[i].Colours.Dim(total, channels, s.Bits)
		}
	}
	return len(layout.Sources), area.Store.Put(coloursName, &colours)
}

// Painter draws each scene's rows of its sheet's pictures, which are its tally's pieces.
type Painter struct {
	scanner
	colours []palette
	encoder picture.Encoder
}

// NewPainter returns a Painter for the job in area.
func NewPainter(area *staging.Area) (*Painter, error) {
	l, err := newLane(area)
	if err != nil {
		return nil, err
	}
	colours, err := store.Get[[]palette](area.Store, coloursName)
	if err != nil {
		return nil, err
	}
	return &Painter{scanner: scanner{lane: l}, colours: *colours}, nil
}

// sequenceOf numbers the pieces. The colour picture comes after the bands.
func sequenceOf(scene, band int) int64 { return int64(scene)<<32 | int64(band) }

// Do draws one scene.
func (p *Painter) Do(number int64) error {
	source, err := p.load(number)
	if err != nil {
		return err
	}
	defer p.finishScene(Drawing)
	sheet, bands := &p.layout.Sheets[source.Sheet], len(source.Scene.Channels)
	frame := &sheet.Frame
	paint := func(band int, format picture.Format, rows iter.Seq[[]byte]) error {
		object := p.area.Store.Create("rows")
		defer object.Abort()
		if err := cmp.Or(p.encoder.Encode(object, format, rows), p.area.Err()); err != nil {
			return err
		}
		p.tally.Pieces = append(p.tally.Pieces, schema.Piece{Object: object.Name, Sequence: sequenceOf(int(number), band), Rows: int64(source.Rows), Bytes: object.Size})
		return object.Close()
	}
	for band := range bands {
		if err := paint(band, frame.Grey(&source.Scene), p.scan.GreyRows(frame, band, source.Rows)); err != nil {
			return err
		}
	}
	if sheet.Colourless {
		return nil
	}
	return paint(bands, frame.Colour(), p.scan.ColourRows(frame, p.colours[source.Sheet].Colours, source.Rows))
}

// Picture is a PNG file that a job has written.
type Picture struct {
	Name string `json:"name"`
	// Channels has one, or those of red, green and blue.
	Channels []int `json:"channels"`
	Width    int   `json:"width"`
	Height   int   `json:"height"`
	// NorthUp says that the pass's orbit was known, and Turned that its last line is at the top.
	NorthUp bool `json:"north_up"`
	Turned  bool `json:"turned"`
	// Dark says that a colour picture has next to no light, as at night.
	Dark bool `json:"dark"`
}

// PicturesOf returns the pictures that a job's pieces make, and their files.
func PicturesOf(area *staging.Area, layout *Layout, pieces []schema.Piece) (pictures []Picture, files []publish.Shard, err error) {
	colours, err := store.Get[[]palette](area.Store, coloursName)
	if err != nil {
		return nil, nil, err
	}
	bySequence := map[int64]schema.Piece{}
	for _, p := range pieces {
		bySequence[p.Sequence] = p
	}
	for i, sheet := range layout.Sheets {
		s := &layout.Sources[sheet.Sources[0]].Scene
		add := func(name string, band int, format picture.Format, channels ...int) {
			described := Picture{Name: sheet.Prefix + name, Channels: channels, Width: format.Width, NorthUp: sheet.NorthUp, Turned: sheet.Frame.Turned}
			var parts []picture.Piece
			for _, number := range sheet.Sources {
				p := output.Readable(&area.Workspace, bySequence[sequenceOf(number, band)])
				parts, described.Height = append(parts, picture.Piece{Rows: p.Rows, Size: p.Size, CopyTo: p.CopyTo}), described.Height+int(p.Rows)
			}
			if sheet.Frame.Turned {
				slices.Reverse(parts)
			}
			pictures = append(pictures, described)
			files = append(files, publish.Shard{
				Shard: schema.Shard{Name: described.Name, Rows: int64(described.Height)},
				Write: func(w io.Writer) error { return picture.Join(w, format, parts) },
			})
		}
		for band, c := range s.Channels {
			add(fmt.Sprintf("channel-%d.png", c.Number), band, sheet.Frame.Grey(s), c.Number)
		}
		if rgb := (*colours)[i].Colours; !sheet.Colourless {
			add("colour.png", len(s.Channels), sheet.Frame.Colour(), s.Channels[rgb[0].Band].Number, s.Channels[rgb[1].Band].Number, s.Channels[rgb[2].Band].Number)
			pictures[len(pictures)-1].Dark = (*colours)[i].Dark
		}
	}
	return pictures, files, nil
}
