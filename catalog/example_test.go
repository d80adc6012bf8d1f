package catalog_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
)

func ExampleMatch() {
	ctx := context.Background()
	alerts, err := catalog.FromTable(ctx, catalog.NewTable(
		catalog.NewColumn("alert", []string{"first", "second"}),
		catalog.NewColumn("ra", []float64{150.1, 210}),
		catalog.NewColumn("dec", []float64{2.2, -5}),
	), catalog.Input{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	galaxies, err := catalog.FromTable(ctx, catalog.NewTable(
		catalog.NewColumn("galaxy", []int64{7, 8}),
		catalog.NewColumn("ra", []float64{210, 330}),
		catalog.NewColumn("dec", []float64{-5.0005, 41}),
	), catalog.Input{}, nil)
	if err != nil {
		log.Fatal(err)
	}

	hosts, summary, err := catalog.Match(ctx, catalog.Options{Radius: 5 * healpix.Arcsec, Find: catalog.Best1}, alerts, galaxies)
	if err != nil {
		log.Fatal(err)
	}
	names, _, _ := catalog.Values[string](hosts, "alert")
	seps, _, _ := catalog.Values[float64](hosts, "sep_arcsec")
	fmt.Printf("%d pair: %s at %.1f arcsec\n", summary.Pairs, names[0], seps[0])
	// Output: 1 pair: second at 1.8 arcsec
}
