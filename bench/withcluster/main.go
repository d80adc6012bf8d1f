// Withcluster runs a command beside a two-node cluster, whose address it puts in SKYBEAM_MASTER: withcluster ENGINE COMMAND.
// ENGINE is flink, spark, or a release such as flink-2.1.3.
package main

import (
	"context"
	"log"
	"os"
	"os/exec"

	"github.com/skybeam-project/skybeam/runners/clustertest"
)

func main() {
	if err := run(context.Background(), clustertest.Engine(os.Args[1]), os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, engine clustertest.Engine, command []string) error {
	if err := clustertest.Install(ctx, engine); err != nil {
		return err
	}
	if err := clustertest.Isolate(); err != nil {
		log.Printf("the cluster's ports will be open to the network while it runs: %v", err)
	}
	cluster, err := clustertest.Start(ctx, clustertest.Config{Engine: engine})
	if err != nil {
		return err
	}
	defer cluster.Stop()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "SKYBEAM_MASTER="+cluster.Master), os.Stdout, os.Stderr
	for name, value := range cluster.LauncherEnv {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd.Run()
}
