// Command generate rewrites catalog.yaml and each server's reference from the
// binaries in bin. Run it through `make catalog`.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/mcpkit/mcpkit/internal/generated"
)

func main() {
	log.SetFlags(0)
	files, err := generated.Files(".", func(server string) string { return filepath.Join("bin", "mcp-"+server) })
	if err != nil {
		log.Fatal(err)
	}
	for path, content := range files {
		if err := os.WriteFile(path, content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
