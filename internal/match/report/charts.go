package report

import (
	"bytes"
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

// render returns a chart as an svg element. No text of the user's is ever drawn.
func render(chart func(*plot.Plot) error) (template.HTML, error) {
	p := plot.New()
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
	p.Legend.TextStyle.Font, p.Legend.Top = sans, true
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans, sans
	}
	if err := chart(p); err != nil {
		return "", err
	}
	canvas := vgsvg.New(400, 270)
	p.Draw(draw.Crop(draw.New(canvas), 2, -10, 2, -6))
	var svg bytes.Buffer
	_, err := canvas.WriteTo(&svg)
	element := svg.Bytes()[max(bytes.Index(svg.Bytes(), []byte("<svg")), 0):]
	return template.HTML(bytes.ReplaceAll(element, []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,sans-serif"))), err
}

func addLine(p *plot.Plot, name string, points plotter.XYs, c color.Color) error {
	line, err := plotter.NewLine(points)
	if err == nil {
		line.Color, line.Width = c, 1.5
		p.Add(line)
		p.Legend.Add(name, line)
	}
	return err
}

const bins = 50

func (r *Page) drawSeparations(p *plot.Plot) error {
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

func (r *Page) drawFalseShare(p *plot.Plot) error {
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

func (r *Page) drawOffsets(p *plot.Plot) error {
	p.X.Label.Text, p.Y.Label.Text = "Offset in RA, times cos Dec (arcsec)", "Offset in Dec (arcsec)"
	// The canvas is wider than high, and a circle should look like one.
	half := max(min(r.Radius, 5*r.Median), r.Radius/100)
	g := newGrid(-1.45*half, 1.45*half, -half, half, 58, 40)
	for _, o := range r.Offsets {
		g.add(float64(o.East), float64(o.North), float64(r.Pairs)/float64(len(r.Offsets)))
	}
	g.each(func(_ float64, pairs float64) float64 { return math.Log10(pairs) })
	g.draw(p, func(log float64) string { return rounded(math.Pow(10, log)) + " pairs" })
	median, err := plotter.NewScatter(plotter.XYs{{X: r.East, Y: r.North}})
	if err == nil {
		median.GlyphStyle = draw.GlyphStyle{Color: orange, Radius: vg.Points(9), Shape: draw.PlusGlyph{}}
		p.Add(median)
	}
	return err
}
