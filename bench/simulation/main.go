// Simulation runs a match's real graph as many workers in one process, against an S3 emulator that counts requests and bytes
// and delays each request. It prints the counts, and the estimate for 2e9 x 2e9 rows on 100 nodes that follows from them.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"time"
)

// The job that is estimated.
const (
	fullRows  = 2e9
	nodes     = 100
	cores     = 16
	fullFiles = nodes * cores
	blocks    = 2048
	latency   = 20 * time.Millisecond
)

func main() {
	scale := flag.Float64("scale", 1, "multiplies the rows of every job")
	flag.Parse()
	fmt.Println("| Job | Requests | Of them, in Match | Workers' bytes in staging | The busiest worker, over the mean | The largest step of one worker, over the mean |")
	fmt.Println("| --- | --- | --- | --- | --- | --- |")
	run := func(name string, j job) *counts {
		j.lanes, j.blocks, j.latency, j.rows = cores, blocks, latency, max(int(float64(j.rows)**scale), j.files)
		c, err := j.simulate(context.Background(), func(name, value string) { _ = os.Setenv(name, value) })
		if err != nil {
			log.Fatal(err)
		}
		staged, busiest, largest := c.shares()
		fmt.Printf("| %s | %d | %d | %.0f MB | %.1f | %.1f |\n", name, c.total("", "").requests, c.total("Match", "").requests,
			float64(staged)/1e6, busiest, largest)
		return c
	}
	run("10 workers", job{workers: 10, files: fullFiles / 10, rows: 1e5})
	shape := run("100 workers", job{workers: nodes, files: fullFiles, rows: 1e6})
	volume := run("One file of full size, which only two workers read", job{workers: nodes, files: 1, rows: fullRows / fullFiles})
	estimate(shape, volume)
}

// total adds up the traffic of a stage, or of all if its name is empty, in the buckets whose names have a prefix.
func (c *counts) total(stage, prefix string) (all traffic) {
	for _, s := range c.stages {
		if stage == "" || s.name == stage {
			t, _ := s.sum(prefix)
			all.add(t)
		}
	}
	return all
}

// shares returns the bytes that the workers moved in staging. Over a worker's mean share of them, it also
// returns those of the busiest worker, and the most that any worker moved in one stage.
func (c *counts) shares() (bytes int64, busiest, largest float64) {
	job := stageCounts{buckets: map[string]traffic{}}
	for _, s := range c.stages {
		_, most := s.sum(workerPrefix)
		largest = max(largest, float64(most))
		for bucket, t := range s.buckets {
			t.add(job.buckets[bucket])
			job.buckets[bucket] = t
		}
	}
	all, most := job.sum(workerPrefix)
	mean := float64(all.bytes()) / float64(c.workers)
	return all.bytes(), float64(most) / mean, largest / mean
}
