// Api runs the benchmark's main job through the Go API: api A B OUT.
package main

import (
	"context"
	"log"
	"os"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/pipelines/match"
)

func main() {
	job := match.Job{Catalogs: []match.Catalog{match.File(os.Args[1]), match.File(os.Args[2])}, Radius: healpix.Arcsec, Output: os.Args[3]}
	if _, err := match.Run(context.Background(), job); err != nil {
		log.Fatal(err)
	}
}
