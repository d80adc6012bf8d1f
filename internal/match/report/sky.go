package report

import (
	"math"

	"gonum.org/v1/plot"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
)

// frame is the part of the sky that a map shows. RA runs from west, which may be negative, so that a field across RA 0 is in one piece.
type frame struct{ west, east, south, north float64 }

func newFrame(catalogues ...healpix.Points) frame {
	var frames [2]frame
	for i, from := range []float64{0, -180} {
		f := frame{math.Inf(1), math.Inf(-1), 90, -90}
		for _, rows := range catalogues {
			for i := range rows.Len() {
				row := rows.At(i)
				ra := healpix.WrapRA(row.RA-from) + from
				f = frame{min(f.west, ra), max(f.east, ra), min(f.south, row.Dec), max(f.north, row.Dec)}
			}
		}
		spare := max(f.north-f.south, f.east-f.west, 0.01) / 1000
		frames[i] = frame{f.west - spare, f.east + spare, max(f.south-spare, -90), min(f.north+spare, 90)}
	}
	if frames[1].east-frames[1].west < (frames[0].east-frames[0].west)/2 {
		return frames[1]
	}
	return frames[0]
}

// grid has bins enough for about so many of these rows each.
func (f frame) grid(rows, rowsEach int) *grid {
	side := min(max(int(math.Sqrt(float64(rows/rowsEach)/2)), 6), 36)
	return newGrid(f.west, f.east, f.south, f.north, 2*side, side)
}

func (f frame) add(g *grid, p healpix.Point, weight float64) {
	g.add(healpix.WrapRA(p.RA-f.west)+f.west, p.Dec, weight)
}

func setSkyAxes(p *chart) {
	p.X.Label.Text, p.Y.Label.Text = "RA (deg)", "Dec (deg)"
	p.X.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}} // east is to the left
	p.X.Tick.Marker = ticksOf(healpix.WrapRA)
}

func (r *Page) drawCoverage(f frame, catalogue int) func(*chart) error {
	return func(p *chart) error {
		setSkyAxes(p)
		rows := &r.Rows[catalogue]
		g := f.grid(rows.Len(), 4)
		for row := range rows.Len() {
			f.add(g, rows.At(row), rows.Halvings.Weight())
		}
		g.each(func(dec, rows float64) float64 {
			return math.Log10(rows / (g.width * g.height * math.Cos(healpix.Angle(dec).Radians())))
		})
		g.draw(p, "Rows in a square degree", logTicks)
		return nil
	}
}

func (r *Page) drawMatchRate(f frame) func(*chart) error {
	return func(p *chart) error {
		setSkyAxes(p)
		const rowsEach = 30
		all, matched := f.grid(r.Rows[0].Len(), rowsEach), f.grid(r.Rows[0].Len(), rowsEach)
		for i := range r.Rows[0].Len() {
			row := r.Rows[0].At(i)
			f.add(all, row, 1)
			if _, paired := r.Partners[0][diagnosis.KeyOf(row)]; paired {
				f.add(matched, row, 100)
			} else {
				f.add(matched, row, 0)
			}
		}
		for i := range matched.values {
			matched.values[i] /= all.values[i]
		}
		matched.draw(p, "Rows matched (%)", plainTicks)
		return nil
	}
}
