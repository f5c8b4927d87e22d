// Package version gives the release that a binary was built from.
package version

import (
	"runtime/debug"
	"strings"
)

// release is set by the Makefile through the linker.
var release string

// String returns the release, else the module's version as `go install`
// records it, else a development version.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-dev"
}
