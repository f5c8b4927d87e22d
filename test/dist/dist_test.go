//go:build slow && linux

// Package dist checks what `make dist` has built, and each way to install;
// `make test-dist` runs it.
package dist

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/test/tour"
)

const here = "_linux_" + runtime.GOARCH

// run runs a program in dir, with variables added to the test's.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return string(out)
}

// built returns the files in dist that match, of which there must be some.
func built(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(servertest.Root(t), "dist", pattern))
	if len(paths) == 0 {
		t.Fatalf("no dist/%s; run make test-dist", pattern)
	}
	return paths
}

// checkInstalled makes a real call with the programs in bin, wires the server
// into a host, and has doctor start it as that host would.
func checkInstalled(t *testing.T, bin, server string, installFlags ...string) {
	t.Helper()
	folder, env := servertest.Tree(t, map[string]string{"note.txt": "it works"}), servertest.Env(t.TempDir())
	env = append(env, "XDG_CONFIG_HOME=", "XDG_STATE_HOME=")
	mcpkit, server := filepath.Join(bin, "mcpkit"), filepath.Join(bin, server)
	servertest.Contains(t, run(t, folder, env, mcpkit, "call", "read_text_file", "path=note.txt", "--", server, "."), "it works")
	run(t, folder, env, mcpkit, append(append([]string{"install", "filesystem", "--host", "cursor"}, installFlags...), "--", ".")...)
	servertest.Contains(t, run(t, "/", env, mcpkit, "doctor", "--host", "cursor", "--launch"), "filesystem")
}

func TestSumsCoverEveryFile(t *testing.T) {
	checked := run(t, filepath.Dir(built(t, "SHA256SUMS")[0]), nil, "sha256sum", "--check", "SHA256SUMS")
	if got, want := strings.Count(checked, ": OK"), len(built(t, "*"))-1; got != want {
		t.Errorf("%d sums for %d files", got, want)
	}
}

func TestArchivesHoldEverything(t *testing.T) {
	for _, archive := range built(t, "mcpkit_*") {
		list, exe := []string{"tar", "-tzf", archive}, "\n"
		if strings.Contains(archive, "_windows_") {
			list, exe = []string{"unzip", "-Z1", archive}, ".exe\n"
		}
		servertest.Contains(t, run(t, "", nil, list[0], list[1:]...), "/catalog.yaml", "/LICENSE", "/THIRD_PARTY_LICENSES",
			"/mcpkit"+exe, "/mcp-echo"+exe, "/mcp-filesystem"+exe, "/mcp-shell"+exe, "/mcp-sqlite"+exe, "/mcp-weather"+exe)
	}
}

func TestUnpackedArchiveWorks(t *testing.T) {
	archive, dir := built(t, "mcpkit_*"+here+".tar.gz")[0], t.TempDir()
	run(t, dir, nil, "tar", "-xzf", archive, "--strip-components=1")
	programs, _ := filepath.Glob(filepath.Join(dir, "mcp*"))
	for _, program := range programs {
		file, err := elf.Open(program)
		if err != nil {
			t.Fatal(err)
		}
		if file.Section(".interp") != nil || file.Section(".symtab") != nil {
			t.Errorf("%s is not static and stripped", program)
		}
		_ = file.Close()
		servertest.Contains(t, run(t, dir, nil, program, "--version"), strings.Split(filepath.Base(archive), "_")[1])
	}
	checkInstalled(t, dir, "mcp-filesystem")
}

func TestCloneInstallsAndBuildsTheSameBytes(t *testing.T) {
	root, clone, prefix := servertest.Root(t), t.TempDir(), t.TempDir()
	run(t, "", nil, "git", "clone", "--quiet", "file://"+root, clone)
	run(t, clone, []string{"MAKEFLAGS="}, "make", "install", "PREFIX="+prefix)
	checkInstalled(t, filepath.Join(prefix, "bin"), "mcp-filesystem")

	if run(t, root, nil, "git", "status", "--porcelain") != "" {
		servertest.Missing(t, "a checkout with nothing uncommitted, to compare two builds")
	}
	run(t, clone, []string{"MAKEFLAGS="}, "make", "dist", "PLATFORMS=linux/"+runtime.GOARCH)
	for _, path := range built(t, "*"+here+".*") {
		first, _ := os.ReadFile(path)
		if second, err := os.ReadFile(filepath.Join(clone, "dist", filepath.Base(path))); err != nil || !bytes.Equal(first, second) {
			t.Errorf("%s differs when built elsewhere: %v", filepath.Base(path), err)
		}
	}
}

func TestGoInstallWorks(t *testing.T) {
	bin := t.TempDir()
	run(t, servertest.Root(t), []string{"GOBIN=" + bin, "CGO_ENABLED=0"}, "go", "install", "-trimpath", "./servers/filesystem", "./cmd/mcpkit")
	checkInstalled(t, bin, "filesystem", "--binary", filepath.Join(bin, "filesystem"))
}

func TestEveryBundleValidates(t *testing.T) {
	mcpb := filepath.Join(tour.NodeModules(t, "mcpb"), ".bin", "mcpb")
	for _, bundle := range built(t, "*.mcpb") {
		dir := t.TempDir()
		run(t, dir, nil, "unzip", "-q", bundle, "manifest.json")
		run(t, dir, nil, mcpb, "validate", "manifest.json")
		var manifest struct {
			Server struct {
				EntryPoint string `json:"entry_point"`
			}
		}
		data, _ := os.ReadFile(filepath.Join(dir, "manifest.json"))
		if err := json.Unmarshal(data, &manifest); err != nil || manifest.Server.EntryPoint == "" {
			t.Fatalf("%s has no entry point: %v", bundle, err)
		}
		servertest.Contains(t, run(t, dir, nil, "unzip", "-Z", bundle, manifest.Server.EntryPoint), "-rwxr-xr-x") // validate does not look
	}
}

// resolveScript has MCPB's own code turn a manifest and a filled-in dialog into
// a command. With "placeholders", blank fields stay as some hosts leave them.
const resolveScript = `
import { readFileSync } from "node:fs";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
const [extensionPath, blanks, paths, baseURL] = process.argv.slice(1);
const manifest = JSON.parse(readFileSync(extensionPath + "/manifest.json"));
const userConfig = {};
for (const [key, field] of Object.entries(manifest.user_config)) {
  if (field.required) userConfig[key] = JSON.parse(paths);
  if (key === "base_url") userConfig[key] = baseURL;
  if (blanks === "placeholders") delete field.default;
}
console.log(JSON.stringify(await getMcpConfigForManifest({ manifest, extensionPath, userConfig, systemDirs: {}, pathSeparator: "/" })));
`

func TestBundleStartsAsItsManifestSays(t *testing.T) {
	tour.Each(t, func(t *testing.T, stop tour.Stop) {
		dir := filepath.Join(t.TempDir(), "Claude Extensions")
		run(t, "", nil, "unzip", "-q", built(t, "mcp-"+stop.Name+"_*"+here+".mcpb")[0], "-d", dir)
		paths, _ := json.Marshal(stop.Paths)
		for _, blanks := range []string{"defaults", "placeholders"} {
			resolved := run(t, tour.NodeModules(t, "mcpb"), nil, "node", "--input-type=module", "--eval", resolveScript, dir, blanks, string(paths), stop.BaseURL)
			var config struct {
				Command string
				Args    []string
				Env     map[string]string
			}
			if err := json.Unmarshal([]byte(resolved), &config); err != nil {
				t.Fatalf("%v: %s", err, resolved)
			}
			if stop.BaseURL != "" && config.Env["MCP_WEATHER_BASE_URL"] != stop.BaseURL {
				t.Fatalf("it would call the real service: %s", resolved)
			}
			cmd := exec.Command(config.Command, config.Args...)
			cmd.Dir, cmd.Env = "/", servertest.Env(t.TempDir())
			for name, value := range config.Env {
				cmd.Env = append(cmd.Env, name+"="+value)
			}
			call := stop.Calls[0]
			servertest.Contains(t, servertest.Host{Revision: servertest.Handshake}.Start(t, cmd).Text(call.Tool, call.Args), call.Want)
		}
	})
}
