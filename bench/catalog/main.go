// Catalog times package catalog on a warm index, and prints JSON: catalog INDEX CENTRES UPLOAD...
// CENTRES is a catalogue of the cones' centres, and each UPLOAD a file to match with the index.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func open(path string) *catalog.Catalog {
	return must(catalog.Open(ctx, catalog.Input{Path: path}, nil))
}

func positionsOf(path string) healpix.Points {
	all := must(open(path).Cone(ctx, healpix.Point{}, 180))
	column := func(name string) []float64 {
		values, _, err := catalog.Values[float64](all, name)
		return must(values, err)
	}
	return healpix.Points{RA: column("ra"), Dec: column("dec")}
}

// conesASecond searches around random centres from some goroutines.
func conesASecond(index *catalog.Catalog, centres healpix.Points, radius healpix.Angle, clients int) float64 {
	const duration = 3 * time.Second
	var cones atomic.Int64
	var searching sync.WaitGroup
	start := time.Now()
	for range clients {
		searching.Go(func() {
			for time.Since(start) < duration {
				const atOnce = 100
				for range atOnce {
					if must(index.Cone(ctx, centres.At(rand.IntN(centres.Len())), radius)).Len() == 0 {
						log.Fatal("a cone lacks the row at its centre")
					}
				}
				cones.Add(atOnce)
			}
		})
	}
	searching.Wait()
	return float64(cones.Load()) / time.Since(start).Seconds()
}

// matchFile returns the median seconds that it takes to open a file, match it and write the pairs as CSV.
func matchFile(index *catalog.Catalog, path string) (seconds float64, pairs int) {
	var times []float64
	for range 21 {
		start := time.Now()
		rows, _, err := catalog.Match(ctx, catalog.Options{}, open(path), index)
		pairs = must(rows, err).Len()
		must(0, rows.Write(io.Discard, ".csv"))
		times = append(times, time.Since(start).Seconds())
	}
	slices.Sort(times)
	return times[len(times)/2], pairs
}

func main() {
	index, centres, results := open(os.Args[1]), positionsOf(os.Args[2]), map[string]any{}
	conesASecond(index, centres, healpix.Arcsec, 2) // fills the cache
	for _, arcsec := range []healpix.Angle{5, 300} {
		for _, clients := range []int{1, 8} {
			results[fmt.Sprintf("%.0f arcsec, %d clients", float64(arcsec), clients)] = conesASecond(index, centres, arcsec*healpix.Arcsec, clients)
		}
	}
	for _, path := range os.Args[3:] {
		seconds, pairs := matchFile(index, path)
		results[path] = map[string]any{"seconds": seconds, "pairs": pairs}
	}
	must(0, json.NewEncoder(os.Stdout).Encode(results))
}
