package parquet

import (
	"math/rand/v2"
	"testing"

	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/schema"
)

func TestZonesAndDurationsAreKept(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 6))
	for range 10 {
		fields := append(tabletest.PlainFields(),
			schema.Field{Name: "seen", Type: schema.Int64, Logical: schema.Logical{Kind: schema.Timestamp, Scale: 3 + 3*r.IntN(3), UTC: true}, Zone: "America/Santiago"},
			schema.Field{Name: "exposure", Type: schema.Int64, Unit: []string{"s", "ms", "us", "ns"}[r.IntN(4)], IsDuration: true})
		r.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
		opened, err := tabletest.Open(Open, tabletest.Write(t, Writer{}, fields))
		if err != nil {
			t.Fatal(err)
		}
		for i, got := range opened.Info().Fields {
			if want := fields[i]; got.Zone != want.Zone || got.IsDuration != want.IsDuration || got.Unit != want.Unit {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	}
}
