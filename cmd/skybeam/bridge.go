package main

import (
	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/bridge"
)

func bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "bridge",
		Short:  "Do the work of the Python package, which starts this itself",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(cmd *cobra.Command, _ []string) error { return bridge.Serve(cmd.Context()) },
	}
}
