package join

import (
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/schema"
)

// ofObject returns a column of a number for each object. value is given the object's place among the writer's inputs.
func ofObject[T schema.Number](field schema.Field, value func(w *rowWriter, i int) T) column {
	c := computed(field, 0, func(w *rowWriter) func(int) T { return func(i int) T { return value(w, i) } })
	c.always = true
	return c
}

func ofCentre(field schema.Field, value func(c *find.Centre) float64) column {
	return orNull(ofObject(field, func(w *rowWriter, i int) float64 { return value(&w.objects.Centres[w.first+i]) }))
}

// centreColumns is the objects' mean position, under the names that a later job takes for the position of a row.
func centreColumns() []column {
	fields := meanPosition
	fields[0].Name, fields[1].Name = matchPosition[0].Name, matchPosition[1].Name
	return []column{ofCentre(fields[0], func(c *find.Centre) float64 { return c.RA }), ofCentre(fields[1], func(c *find.Centre) float64 { return c.Dec })}
}

func objectColumns() []column {
	count := schema.Field{Name: "n_seen", Type: schema.Int32, Description: "Catalogues that have a row in the object"}
	letters := schema.Field{Name: "seen_in", Type: schema.String, Description: "Those catalogues, by their letters"}
	crowded := schema.Field{Name: "crowded", Type: schema.Bool, Description: "The object was split from a group that had two rows of one catalogue"}
	return []column{
		ofObject(count, func(w *rowWriter, i int) (n int32) {
			for catalogue := range w.inputs {
				if w.inputs[catalogue].rows[i] >= 0 {
					n++
				}
			}
			return n
		}),
		{Field: letters, always: true, fill: func(dst *schema.Column, w *rowWriter, lo, hi int) error {
			for i := lo; i < hi; i++ {
				for catalogue := range w.inputs {
					if w.inputs[catalogue].rows[i] >= 0 {
						dst.Data = append(dst.Data, 'A'+byte(catalogue))
					}
				}
				dst.EndValue()
			}
			return nil
		}},
		ofObject(crowded, func(w *rowWriter, i int) uint8 { return schema.Cast[uint8](w.objects.Crowded)[w.first+i] }),
		ofCentre(scatterField, func(c *find.Centre) float64 { return c.Scatter.Arcsec() }),
	}
}

// AddObjects implements find.Result.
func (j *Joiner) AddObjects(o *find.Objects) error {
	n, inputs := len(o.Centres), make([]picks, len(j.block.Inputs))
	step := pickRows(j.block.Inputs, n)
	for lo := 0; lo < n; lo += step {
		hi := min(lo+step, n)
		for catalogue, in := range j.block.Inputs {
			window, places, err := in.Pick(o.Rows[catalogue][lo:hi])
			if err != nil {
				return err
			}
			inputs[catalogue] = picksOf(window)
			inputs[catalogue].rows = places
		}
		j.rows.objects = find.Objects{Centres: o.Centres[lo:hi], Crowded: o.Crowded[lo:hi]}
		if err := j.rows.write(inputs); err != nil {
			return err
		}
	}
	return nil
}
