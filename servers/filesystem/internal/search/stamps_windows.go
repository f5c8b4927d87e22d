package search

import "github.com/mcpkit/mcpkit/pkg/safepath"

// hasTrueStamps is false: a stamp has no ctime here, and any program can set an mtime.
func hasTrueStamps(safepath.File) bool { return false }
