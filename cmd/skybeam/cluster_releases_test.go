//go:build unix

package main

import (
	"testing"

	"github.com/skybeam-project/skybeam/runners/clustertest"
)

// One job that has every stage. TestOnClusters compares the older releases with the local rows too.
func TestOnClustersOfNewerReleases(t *testing.T) {
	clustertest.SkipUnlessEnabled(t)
	a, b := makeSky(t, "--rows1", "2e4", "--rows2", "6e4", "--sky", "field", "--wide", "--format", "csv")
	for engine, runner := range map[clustertest.Engine]clustertest.Engine{clustertest.Flink2: clustertest.Flink, clustertest.Spark4: clustertest.Spark} {
		t.Run(string(engine), func(t *testing.T) {
			c := cluster{clustertest.New(t, clustertest.Config{Engine: engine}), runner}
			c.checkSame(t, "match", a, b, "--radius", "30", "--find", "best", "--join", "outer", "--block-rows", "2000")
		})
	}
}
