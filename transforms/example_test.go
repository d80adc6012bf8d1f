package transforms_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/transforms"
)

type Alert struct {
	ID      int64
	RA, Dec float64
}

type Galaxy struct {
	Name    string
	RA, Dec float64
}

func placeAlert(a Alert) (healpix.Point, Alert)    { return healpix.Point{RA: a.RA, Dec: a.Dec}, a }
func placeGalaxy(g Galaxy) (healpix.Point, Galaxy) { return healpix.Point{RA: g.RA, Dec: g.Dec}, g }
func printHost(a Alert, g Galaxy)                  { fmt.Println("alert", a.ID, "is in", g.Name) }

func init() {
	beam.RegisterType(reflect.TypeFor[Alert]())
	beam.RegisterType(reflect.TypeFor[Galaxy]())
	register.Function1x2(placeAlert)
	register.Function1x2(placeGalaxy)
	register.Function2x0(printHost)
}

func ExampleCrossMatch() {
	ctx := context.Background()
	hosts, err := transforms.NewCrossMatch(ctx, transforms.MatchOptions{Staging: os.TempDir(), Radius: 10 * healpix.Arcmin, Find: "best1"})
	if err != nil {
		log.Fatal(err)
	}
	defer hosts.Close()

	pipeline, s := beam.NewPipelineWithRoot()
	alerts := beam.Create(s, Alert{1, 210.91, 54.31}, Alert{2, 100, -20})
	galaxies := beam.Create(s, Galaxy{"M31", 10.685, 41.269}, Galaxy{"M101", 210.802, 54.349})
	pairs := hosts.Apply(s, beam.ParDo(s, placeAlert, alerts), beam.ParDo(s, placeGalaxy, galaxies)) // KV<Alert, Galaxy>
	beam.ParDo0(s, printHost, pairs)

	// Any way of running a Beam pipeline will do.
	runner, err := runners.Connect(ctx, runners.Options{Name: "prism"})
	if err == nil {
		err = runner.Run(ctx, pipeline, runners.Job{Name: "hosts"})
	}
	if err != nil {
		log.Print(err)
	}
	// Output: alert 1 is in M101
}
