package report

import (
	"bytes"
	"cmp"
	"html/template"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

var (
	blue   = color.RGBA{0x3b, 0x6f, 0xb6, 0xff}
	orange = color.RGBA{0xd9, 0x5f, 0x02, 0xff}
)

// chart is a plot, and its colour bar if it has one.
type chart struct {
	*plot.Plot
	bar *plot.Plot
}

func newPlot() *plot.Plot {
	p := plot.New()
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
	p.Legend.TextStyle.Font, p.Legend.Top = sans, true
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Tick.Marker = sans, sans, plainTicks
	}
	return p
}

// render returns a chart as an svg element. No text of the user's is ever drawn.
func render(fill func(*chart) error) (template.HTML, error) {
	p := &chart{Plot: newPlot()}
	if err := fill(p); err != nil {
		return "", err
	}
	canvas := vgsvg.New(400, 270)
	area := draw.Crop(draw.New(canvas), 2, -10, 2, -6)
	if p.bar != nil {
		const colours, gap = 14, 8
		width := p.bar.DataCanvas(area).Min.X - area.Min.X + colours // its labels may be long
		p.bar.Draw(draw.Crop(area, area.Size().X-width, 0, 30, 0))
		area = draw.Crop(area, 0, -width-gap, 0, 0)
	}
	p.Draw(area)
	var svg bytes.Buffer
	_, err := canvas.WriteTo(&svg)
	element := svg.Bytes()[max(bytes.Index(svg.Bytes(), []byte("<svg")), 0):]
	return template.HTML(bytes.ReplaceAll(element, []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,sans-serif"))), err
}

func addLine(p *chart, name string, points plotter.XYs, c color.Color) error {
	line, err := plotter.NewLine(points)
	if err == nil {
		line.Color, line.Width = c, 1.5
		p.Add(line)
		p.Legend.Add(name, line)
	}
	return err
}

const bins = 50

func (r *Page) drawSeparations(p *chart) error {
	p.X.Label.Text, p.Y.Label.Text = "Separation (arcsec)", "Pairs in each bin"
	width := r.Radius / bins
	found, chance := &plotter.Histogram{Width: width, FillColor: blue}, plotter.XYs{}
	found.Color = blue
	for i, below := 0.0, 0.0; i < bins; i++ {
		upTo := r.Found((i + 1) * width)
		found.Bins, below = append(found.Bins, plotter.HistogramBin{Min: i * width, Max: (i + 1) * width, Weight: upTo - below}), upTo
		if r.Chance != nil {
			chance = append(chance, plotter.XY{X: (i + 0.5) * width, Y: r.False((i+1)*width) - r.False(i*width)})
		}
	}
	p.Add(found)
	p.Legend.Add("Found", found)
	p.Y.Max *= 1.2 // room for the legend
	if r.Chance == nil {
		return nil
	}
	return addLine(p, "Expected by chance", chance, orange)
}

// drawLogSeparations has bins of equal ratio, and a logarithmic count.
func (r *Page) drawLogSeparations(p *chart) error {
	p.X.Label.Text, p.Y.Label.Text, p.Legend.Left = "Separation (arcsec)", "Pairs in each bin", true
	p.X.Tick.Marker, p.Y.Tick.Marker = logTicks, logTicks
	to := math.Log10(max(r.Radius, r.Separations[len(r.Separations)-1]))
	from := min(max(math.Log10(r.Separations[len(r.Separations)/1000]), to-5), to-1)
	const floor = -0.5 // under one pair
	width, top := (to-from)/bins, 1.0
	var found, chance plotter.XYs
	for i := range bins {
		left, right := from+float64(i)*width, from+float64(i+1)*width
		inner, outer := math.Pow(10, left), math.Pow(10, right)
		pairs := max(math.Log10(r.Found(outer)-r.Found(inner)), floor)
		found, top = append(found, plotter.XY{X: left, Y: pairs}, plotter.XY{X: right, Y: pairs}), max(top, pairs)
		if r.Chance != nil && r.False(outer)-r.False(inner) > math.Pow(10, floor) {
			chance = append(chance, plotter.XY{X: (left + right) / 2, Y: math.Log10(r.False(outer) - r.False(inner))})
		}
	}
	err := addLine(p, "Found", found, blue)
	if len(chance) > 0 && err == nil {
		err = addLine(p, "Expected by chance", chance, orange)
	}
	p.Y.Min, p.Y.Max = floor, max(top, p.Y.Max)*1.2 // room for the legend
	return err
}

func (r *Page) drawCuts(p *chart) error {
	p.X.Label.Text, p.Y.Label.Text, p.Legend.Top, p.Legend.Left = "Cut in p_any", "Per cent", false, true
	var purity, completeness plotter.XYs
	for _, cut := range r.Cuts {
		purity, completeness = append(purity, plotter.XY{X: cut.PAny, Y: 100 * cut.Purity}), append(completeness, plotter.XY{X: cut.PAny, Y: 100 * cut.Completeness})
	}
	suggested := plotter.XYs{{X: r.SuggestedCut.PAny, Y: 25}, {X: r.SuggestedCut.PAny, Y: 100}}
	err := cmp.Or(addLine(p, "Purity", purity, blue), addLine(p, "Completeness", completeness, orange), addLine(p, "Suggested cut", suggested, color.Gray{0x80}))
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 100
	return err
}

func (r *Page) drawFalseShare(p *chart) error {
	p.X.Label.Text, p.Y.Label.Text = "Radius (arcsec)", "False pairs (%)"
	var shares plotter.XYs
	for i := 1.0; i <= bins; i++ {
		if radius := r.Radius * i / bins; r.Found(radius) > 0 {
			shares = append(shares, plotter.XY{X: radius, Y: 100 * min(r.False(radius)/r.Found(radius), 1)})
		}
	}
	err := addLine(p, "Estimated", shares, orange)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max, p.Legend.Left = 0, r.Radius, 0, max(1.2*p.Y.Max, 1e-3), true
	if radius, larger := r.Suggestion(); radius > 0 && !larger && err == nil {
		return addLine(p, "Suggested radius", plotter.XYs{{X: radius}, {X: radius, Y: 0.85 * p.Y.Max}}, blue)
	}
	return err
}

func (r *Page) drawOffsets(p *chart) error {
	p.X.Label.Text, p.Y.Label.Text = "Offset in RA, times cos Dec (arcsec)", "Offset in Dec (arcsec)"
	// The canvas is wider than high, and a circle should look like one.
	half := max(min(r.Radius, 5*r.Median), r.Radius/100)
	g := newGrid(-1.25*half, 1.25*half, -half, half, 50, 40)
	for _, o := range r.Offsets {
		g.add(float64(o.East), float64(o.North), float64(r.Pairs)/float64(len(r.Offsets)))
	}
	g.each(func(_ float64, pairs float64) float64 { return math.Log10(pairs) })
	g.draw(p, "Pairs in each bin", logTicks)
	median, err := plotter.NewScatter(plotter.XYs{{X: r.East, Y: r.North}})
	if err == nil {
		median.GlyphStyle = draw.GlyphStyle{Color: orange, Radius: vg.Points(9), Shape: draw.PlusGlyph{}}
		p.Add(median)
	}
	return err
}
