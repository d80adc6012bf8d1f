//go:build unix

package main

import (
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

// projects returns a job for each kind of value that the stages of conditions, priors, merges and statistics pass on.
func projects(t *testing.T) [][]string {
	a, b := makeSky(t, "--rows1", "4e3", "--rows2", "12e3", "--sky", "field", "--wide", "--format", "csv")
	return [][]string{
		{
			"match", a, b, "--radius", "2Mpc", "--radius2", "200*flux0:arcsec", "--redshift1", "flux1", "--where", "a.mag0 < b.mag0", "--score", "sep_kpc",
			"--find", "best2", "--block-rows", "500",
		},
		{"match", a, b, b, "--error1", "20", "--error2", "1", "--error3", "1", "--probability", "--prior2", "mag0", "--block-rows", "500"},
		{"merge", a, b, b, "--radius", "30", "--block-rows", "500"},
		{"group", b, "--radius", "60", "--where", "a.mag0 < b.mag1", "--keep", "mean", "--id", "id", "--aggregate", "median(mag0)", "--block-rows", "500"},
	}
}

func (c cluster) testProjects(t *testing.T) {
	for _, args := range projects(t) {
		c.checkSame(t, args...)
	}
}

func TestProjectsGiveTheSameRowsOnPrism(t *testing.T) {
	testkit.Long(t)
	for _, args := range projects(t) {
		if got, want := localLines(t, append(args, "--runner", "prism")...), localLines(t, args[:len(args)-2]...); !slices.Equal(got, want) || len(want) < 100 {
			t.Errorf("%v gives %d rows that are not the %d of the direct runner", args, len(got), len(want))
		}
	}
}
