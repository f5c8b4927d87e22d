// Package mcpkit embeds the catalog of this repository's servers.
package mcpkit

import _ "embed"

// Catalog is catalog.yaml, which `make catalog` generates.
//
//go:embed catalog.yaml
var Catalog []byte
