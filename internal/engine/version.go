package engine

import "runtime/debug"

const module = "github.com/skybeam-project/skybeam"

// release is set by the linker in a build for distribution.
var release string

// Version returns the release, or else the version that Go recorded for the module.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
