// Withflink runs a command beside a two-node Flink cluster, whose address it puts in SKYBEAM_FLINK.
package main

import (
	"context"
	"log"
	"os"
	"os/exec"

	"github.com/skybeam-project/skybeam/runners/clustertest"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, command []string) error {
	if err := clustertest.Install(ctx, clustertest.Flink); err != nil {
		return err
	}
	if err := clustertest.Isolate(); err != nil {
		log.Printf("Flink's ports will be open to the network while it runs: %v", err)
	}
	cluster, err := clustertest.Start(ctx, clustertest.Config{Engine: clustertest.Flink})
	if err != nil {
		return err
	}
	defer cluster.Stop()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "SKYBEAM_FLINK="+cluster.Master), os.Stdout, os.Stderr
	return cmd.Run()
}
