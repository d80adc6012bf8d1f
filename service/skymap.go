package service

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"

	"gonum.org/v1/plot/palette/moreland"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
)

// skyMap is the density of a catalogue, as the page shows it.
type skyMap struct {
	// Picture is a PNG with RA from 360 at the left to 0, and Dec from 90 at the top.
	Picture []byte `json:"png"`
	// Least and Most are the rows in a square degree at the ends of the colour scale.
	Least float64 `json:"least"`
	Most  float64 `json:"most"`
	// Example is a position that has rows around it.
	Example [2]float64 `json:"example"`
}

const mapOrder = 6

func (c *call) density() error {
	shown, err := c.named("", c.r.PathValue("name"))
	if err != nil {
		return err
	}
	var sky *skyMap
	err = c.inTurn(func(ctx context.Context) error {
		return despiteChanges(ctx, []*served{shown}, func(editions []*edition) error {
			e := editions[0]
			e.makingSky.Lock()
			defer e.makingSky.Unlock()
			if e.sky == nil {
				density, err := e.catalog.Using(c.matches).Density(ctx, mapOrder)
				if err != nil {
					return err
				}
				e.sky = draw(density)
			}
			sky = e.sky
			return nil
		})
	})
	if err != nil {
		return err
	}
	return c.sendJSON(sky)
}

func filled(cells []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(cells), func(rows float64) bool { return rows == 0 })
}

func medianOfFilled(cells []float64) float64 {
	sorted := slices.Sorted(slices.Values(append(filled(cells), 0)))
	return sorted[len(sorted)/2]
}

func inParents(cells []float64) []float64 {
	parents := make([]float64, len(cells)/4)
	for i, rows := range cells {
		parents[i/4] += rows
	}
	return parents
}

func draw(density catalog.Density) *skyMap {
	const width, height, squareDegrees = 900, 450, 129600 / math.Pi
	// A sparse catalogue is shown in larger cells, or it would be a few specks.
	const coarsest, fewRows = 3, 4
	order := mapOrder
	for ; order > coarsest && medianOfFilled(density.Rows) < fewRows; order-- {
		density.Rows = inParents(density.Rows)
	}
	most := max(slices.Max(density.Rows), 2)
	least := min(slices.Min(append(filled(density.Rows), most)), most/2)
	colours := moreland.ExtendedBlackBody().Palette(256).Colors()
	colours = append([]color.Color{color.Gray{Y: 16}}, colours[40:]...)
	picture := image.NewPaletted(image.Rect(0, 0, width, height), colours)
	for i := range picture.Pix {
		p := healpix.Point{RA: 360 - 360*(float64(i%width)+0.5)/width, Dec: 90 - 180*(float64(i/width)+0.5)/height}
		if rows := density.Rows[healpix.CellAt(p, order).Index]; rows > 0 {
			picture.Pix[i] = 1 + uint8(float64(len(colours)-2)*math.Log(rows/least)/math.Log(most/least))
		}
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, picture) // a Buffer takes all
	cell := squareDegrees / float64(len(density.Rows))
	return &skyMap{encoded.Bytes(), least / cell, most / cell, [2]float64{healpix.WrapRA(density.Example.RA), density.Example.Dec}}
}
