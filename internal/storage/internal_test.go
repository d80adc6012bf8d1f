package storage

import (
	"strings"
	"testing"
	"time"
)

// The tests wait for retries to run out, so they pause less and give up sooner.
func init() {
	patience.firstPause, patience.giveUp, patience.stall = 5*time.Millisecond, time.Second, 2*time.Second
	patience.throttled, patience.compute = 2*time.Second, 20*time.Second
}

func TestNameNodes(t *testing.T) {
	conf := map[string]string{
		"dfs.ha.namenodes.sky":           "a, b",
		"dfs.namenode.rpc-address.sky.a": "one:1",
		"dfs.namenode.rpc-address.sky.b": "two:2",
		"dfs.namenode.rpc-address.lone":  "three:3",
	}
	for host, want := range map[string]string{"sky": "one:1 two:2", "lone": "three:3", "node": "node:8020", "node:9000": "node:9000"} {
		if got := strings.Join(nameNodes(conf, host), " "); got != want {
			t.Errorf("%q gives %q, want %q", host, got, want)
		}
	}
}
