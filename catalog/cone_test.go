package catalog_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/cone"
)

// clusteredSky has stars everywhere, and crowds at the poles, at RA 0 and at the corners of faces.
func clusteredSky(random *rand.Rand, n int) []brute.Star {
	stars := sky(random, n)
	for _, centre := range brute.Centres {
		stars = append(stars, brute.Field(random, centre, 0.01, n/len(brute.Centres), 360)...)
	}
	return stars
}

func checkCone(t *testing.T, c *catalog.Catalog, stars []brute.Star, random *rand.Rand) (rows int) {
	centre, radius := pick(random, stars...), pick(random, healpix.Mas, 5*healpix.Arcsec, healpix.Arcmin, 2*healpix.Degree, 70*healpix.Degree)
	if math.IsNaN(centre.RA + centre.Dec) {
		return 0
	}
	table, err := c.Cone(t.Context(), healpix.Point{RA: centre.RA, Dec: centre.Dec}, radius)
	if err != nil {
		t.Error(err)
		return 0
	}
	var want []int64
	for i, star := range stars {
		if centre.Vector().Angle(star.Vector()) <= radius.Degrees() {
			want = append(want, 1<<60+int64(i))
		}
	}
	got, _, err := catalog.Values[int64](table, "id")
	slices.Sort(got)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%v within %s has %d rows, want %d (%v)", centre, radius, len(got), len(want), err)
	}
	return len(got)
}

func TestConesFromManyGoroutinesEqualBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	stars := clusteredSky(random, 6000)
	table := tableOf(random, stars, healpix.Arcsec)
	for _, form := range forms {
		// The smaller budget has room for only some of the index, and for none of its larger row groups.
		for _, memory := range []int64{0, 8 << 20} {
			if memory > 0 && form != asIndex {
				continue
			}
			resources := catalog.NewResources(2, memory)
			c, _ := open(t, table, form, resources)
			var searches sync.WaitGroup
			for seed := range uint64(4) {
				searches.Go(func() {
					random, rows := rand.New(rand.NewPCG(seed, 3)), 0
					for range 12 {
						rows += checkCone(t, c, stars, random)
					}
					if rows == 0 {
						t.Errorf("no cone in %s had a row", form)
					}
				})
			}
			searches.Wait()
			_, err := c.Cone(t.Context(), healpix.Point{RA: 45, Dec: 40}, 1) // a large cone's claim may have emptied the cache
			testkit.Must(t, err)
			held := resources.Cache.Held()
			c.Close()
			if isIndex := form == asIndex || form == asForeign; (held > 0) != isIndex || held > resources.Memory()/2 || resources.Cache.Held() > 0 {
				t.Errorf("%s: the cache held %d bytes, and %d once closed", form, held, resources.Cache.Held())
			}
		}
	}
}

// The job looks a small cone up as this package does, and runs a graph for a large one and for a file.
func TestConeGivesThePipelinesRows(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 5))
	table := tableOf(random, clusteredSky(random, 25_000), healpix.Arcsec)
	for _, form := range forms {
		c, path := open(t, table, form, nil)
		for _, radius := range []healpix.Angle{healpix.Arcsec, 180 * healpix.Degree} {
			around := healpix.Cone{Centre: healpix.Point{Dec: 90}, Radius: radius}
			var text strings.Builder
			_, err := cone.Run(t.Context(), cone.Job{Input: catalog.Input{Path: path, Region: healpix.Region{Cone: &around}}, Stdout: &text})
			testkit.Must(t, err)
			found, err := c.Cone(t.Context(), around.Centre, around.Radius)
			testkit.Must(t, err)
			sameLines(t, csvOf(t, found), text.String())
			if found.Len() == 0 {
				t.Errorf("%s has no row within %s", form, radius)
			}
		}
	}
}
