package main

import "fmt"

// What is assumed of the store and the nodes.
const (
	requestsPerSecond = 5000
	// Each worker writes its progress, which the launcher reads in two requests, and reads the lease in two every other second.
	pollsPerSecond = 4 * nodes
	bytesPerSecond = 1e9 // of a node
	uploadPart     = 8 << 20
)

// launcherRequests is how many the launcher makes at once in each of its own stages.
var launcherRequests = map[string]float64{"Plan": 32, "Commit": 64, "Clear": 16}

// estimate scales up two jobs on the full cluster. The first has all the files, lanes and blocks but few rows, and gives the
// requests that any such job makes. The second has one file of each catalogue at its full size, and gives what each file adds.
func estimate(shape, volume *counts) {
	files := fullRows / float64(volume.rows)
	fmt.Println("\n| Stage | Requests, with few rows | Requests, at full size | GB, at full size |\n| --- | --- | --- | --- |")
	var requests, bytes, launcher, forLauncher float64
	left := shape.total("", "")
	for _, name := range []string{"Plan", "Survey", "Partition", "Gather", "Match", "Commit", "Clear", "Others"} {
		few := shape.total(name, "")
		if name == "Others" {
			few = left
		}
		left.add(traffic{requests: -few.requests, read: -few.read, written: -few.written})
		more, moved := 0.0, float64(few.bytes())
		if name != "Plan" { // which reads only headers, and has read them all
			input := volume.total(name, inputBucket)
			more += float64(input.requests)*files - float64(shape.total(name, inputBucket).requests)
			moved += float64(input.read) * files
		}
		// Gather and Match each read what Partition wrote, and Gather writes it again.
		rows := float64(volume.total("Partition", workerPrefix).written) * files
		var written, read float64
		switch name {
		case "Partition":
			written = rows
		case "Gather":
			written, read = rows, rows
		case "Match":
			written, read = float64(volume.total(name, workerPrefix).written)*files, rows
		}
		if written > 0 { // an upload in parts has a request to begin it and one to end it
			more += written/uploadPart + 2*float64(shape.total(name, workerPrefix).uploads)
		}
		moved += written + read
		full := float64(few.requests) + max(more, 0)
		if atOnce := launcherRequests[name]; atOnce > 0 {
			launcher, forLauncher = launcher+full, forLauncher+full*latency.Seconds()/atOnce
		} else {
			requests += full
		}
		bytes += moved
		fmt.Printf("| %s | %d | %.0f | %.0f |\n", name, few.requests, full, moved/1e9)
	}
	forRequests, forBytes := requests/(requestsPerSecond-pollsPerSecond), bytes/nodes/bytesPerSecond
	fmt.Printf("\nThe workers' %.0f requests take %.0f s, their %.0f GB take %.0f s, and the launcher's %.0f requests take %.0f s: %.0f s if none of them overlap.\n",
		requests, forRequests, bytes/1e9, forBytes, launcher, forLauncher, forRequests+forBytes+forLauncher)
}
