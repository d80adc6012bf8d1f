package match_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/pipelines/synth"
)

func ExampleRun() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	sky, err := synth.Run(ctx, synth.Job{Dir: dir, RowsA: 1000, RowsB: 5000, Sky: "uniform"})
	if err != nil {
		log.Panic(err)
	}

	result, err := match.Run(ctx, match.Job{
		Catalogs: []match.Catalog{match.File(sky.Paths[0]), match.File(sky.Paths[1])},
		Radius:   2 * healpix.Arcsec,
		Find:     match.Best,
		Output:   filepath.Join(dir, "matched.parquet"),
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("all counterparts found:", result.Pairs == sky.Counterparts)
	// Output: all counterparts found: true
}
