// Command dist builds the release archives and MCPB bundles. Run it through
// `make dist`, which first builds the servers that it asks for --describe.
//
// The same commit and Go release give the same bytes, wherever they are built.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/internal/generated"
	"github.com/mcpkit/mcpkit/pkg/catalog"
)

type release struct {
	out, ldflags, version string
	servers               []catalog.Server
	sums                  map[string][sha256.Size]byte
}

type platform struct{ os, arch string }

func (p platform) program(name string) string {
	if p.os == "windows" {
		return name + ".exe"
	}
	return name
}

// goCommand runs the go tool for this platform, free of the user's settings
// that would change a binary.
func (p platform) goCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+p.os, "GOARCH="+p.arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-trimpath -buildvcs=false")
	cmd.Stderr = os.Stderr
	return cmd
}

func main() {
	log.SetFlags(0)
	r := release{sums: map[string][sha256.Size]byte{}}
	flag.StringVar(&r.out, "out", "dist", "the folder to write to")
	flag.StringVar(&r.ldflags, "ldflags", "", "flags for the linker")
	flag.Parse()
	if err := r.run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (r *release) run(platforms []string) error {
	names, err := generated.ServerNames(".")
	if err != nil {
		return err
	}
	for _, name := range names {
		server, err := generated.Describe(filepath.Join("bin", "mcp-"+name))
		if err != nil {
			return err
		}
		r.servers, r.version = append(r.servers, server), server.Version
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	for _, pair := range platforms {
		goos, goarch, _ := strings.Cut(pair, "/")
		if err := r.pack(platform{goos, goarch}); err != nil {
			return fmt.Errorf("%s: %w", pair, err)
		}
	}
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(r.sums)) {
		sums = fmt.Appendf(sums, "%x  %s\n", r.sums[name], name)
	}
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), sums, 0o644)
}

func (r *release) pack(p platform) error {
	documents, err := readDocuments(p)
	if err != nil {
		return err
	}
	suffix := fmt.Sprintf("_%s_%s_%s", r.version, p.os, p.arch)
	mcpkit, err := r.build(p, "mcpkit", "./cmd/mcpkit")
	if err != nil {
		return err
	}
	all := []member{mcpkit}
	for _, server := range r.servers {
		program, err := r.build(p, server.Binary, "./servers/"+server.Name)
		if err != nil {
			return err
		}
		manifest, err := bundleManifest(server, p)
		if err != nil {
			return err
		}
		bundle := append([]member{{name: "manifest.json", data: manifest}, program}, documents...)
		if err := r.write(server.Binary+suffix+".mcpb", zipOf, "", bundle); err != nil {
			return err
		}
		all = append(all, program)
	}
	catalogFile, err := os.ReadFile("catalog.yaml")
	if err != nil {
		return err
	}
	all = append(append(all, member{name: "catalog.yaml", data: catalogFile}), documents...)
	if p.os == "windows" {
		return r.write("mcpkit"+suffix+".zip", zipOf, "mcpkit"+suffix+"/", all)
	}
	return r.write("mcpkit"+suffix+".tar.gz", tarballOf, "mcpkit"+suffix+"/", all)
}

func (r *release) build(p platform, name, pkg string) (member, error) {
	path := filepath.Join("bin", "."+p.os+"_"+p.arch, p.program(name))
	if err := p.goCommand("build", "-ldflags", r.ldflags, "-o", path, pkg).Run(); err != nil {
		return member{}, fmt.Errorf("building %s: %w", pkg, err)
	}
	data, err := os.ReadFile(path)
	return member{name: p.program(name), data: data, executable: true}, err
}

func (r *release) write(name string, format func(string, []member) ([]byte, error), folder string, members []member) error {
	data, err := format(folder, members)
	if err != nil {
		return err
	}
	r.sums[name] = sha256.Sum256(data)
	path := filepath.Join(r.out, name)
	log.Println(path)
	return os.WriteFile(path, data, 0o644)
}
