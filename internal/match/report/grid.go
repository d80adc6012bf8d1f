package report

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/brewer"
	"gonum.org/v1/plot/plotter"
)

// grid is a two-dimensional histogram, as plotter.GridXYZ. A bin with nothing in it is NaN, and is not drawn.
type grid struct {
	left, bottom, width, height float64 // the last two of a bin
	columns, rows               int
	values                      []float64
}

func newGrid(left, right, bottom, top float64, columns, rows int) *grid {
	g := &grid{left, bottom, (right - left) / float64(columns), (top - bottom) / float64(rows), columns, rows, nil}
	for range columns * rows {
		g.values = append(g.values, math.NaN())
	}
	return g
}

func (g *grid) Dims() (columns, rows int) { return g.columns, g.rows }
func (g *grid) X(column int) float64      { return g.left + (float64(column)+0.5)*g.width }
func (g *grid) Y(row int) float64         { return g.bottom + (float64(row)+0.5)*g.height }
func (g *grid) Z(column, row int) float64 { return g.values[row*g.columns+column] }

func (g *grid) add(x, y, weight float64) {
	column, row := (x-g.left)/g.width, (y-g.bottom)/g.height
	if column < 0 || row < 0 || column > float64(g.columns) || row > float64(g.rows) {
		return
	}
	value := &g.values[min(int(row), g.rows-1)*g.columns+min(int(column), g.columns-1)]
	if math.IsNaN(*value) {
		*value = 0
	}
	*value += weight
}

// each replaces the values, given each bin's y.
func (g *grid) each(f func(y, value float64) float64) {
	for i, value := range g.values {
		g.values[i] = f(g.Y(i/g.columns), value)
	}
}

// draw adds the grid to p, with a colour bar that has this label and these ticks.
func (g *grid) draw(p *chart, label string, ticks plot.Ticker) {
	colours, _ := brewer.GetPalette(brewer.TypeSequential, "YlGnBu", 9) // it has that many
	// The palest is too near the white of an empty bin.
	shades := shades(colours.Colors()[1:])
	heat := plotter.NewHeatMap(g, shades)
	if heat.Min > heat.Max {
		return // it is empty
	}
	if heat.Max-heat.Min < 1e-6 {
		heat.Min, heat.Max = max(heat.Max-1, min(heat.Max, 0)), max(heat.Max, min(heat.Max, 0)+1)
	}
	p.Add(heat)

	steps := 2 * (len(shades) - 1) // the first and the last shade have half a share
	scale := newGrid(0, 1, heat.Min, heat.Max, 1, steps)
	scale.each(func(value, _ float64) float64 { return value })
	bar := plotter.NewHeatMap(scale, shades)
	bar.Min, bar.Max = heat.Min, heat.Max
	p.bar = newPlot()
	p.bar.Add(bar)
	p.bar.HideX()
	p.bar.Y.Label.Text, p.bar.Y.Tick.Marker, p.bar.Y.Padding = label, ticks, 0
}

// shades is a palette.Palette.
type shades []color.Color

func (s shades) Colors() []color.Color { return s }
