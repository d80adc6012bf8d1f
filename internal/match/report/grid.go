package report

import (
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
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

// draw adds the grid to p, with a key in a title that gives label's words for the palest and the darkest colour.
func (g *grid) draw(p *plot.Plot, label func(value float64) string) {
	colours, _ := brewer.GetPalette(brewer.TypeSequential, "YlGnBu", 9) // it has that many
	heat := plotter.NewHeatMap(g, colours)
	if heat.Min > heat.Max {
		return // it is empty
	}
	p.Title.TextStyle.Font = p.X.Label.TextStyle.Font
	p.Title.Text = "From " + label(heat.Min) + " (pale) to " + label(heat.Max) + " (dark)"
	if heat.Min == heat.Max {
		p.Title.Text, heat.Max = label(heat.Min)+" wherever there are any", heat.Max+1
	}
	// The palest colour is too near the white of an empty bin.
	heat.Min -= (heat.Max - heat.Min) / 7
	p.Add(heat)
}

// rounded writes a number with two significant digits.
func rounded(n float64) string {
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 2, 64), 64)
	return humanize.Commaf(n)
}
