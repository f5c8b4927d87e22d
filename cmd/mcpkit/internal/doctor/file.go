package doctor

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

// CheckFile examines a config's syntax and keys, but not its servers.
func CheckFile(config hosts.Config, file *hostconfig.File) (found Findings) {
	host, start := config.Host, hostconfig.Position{Line: 1, Column: 1}
	if file.Marked {
		level := Fault
		if host.TrailingCommas { // an editor, which reads the file as text
			level = Warning
		}
		found.add(level, start, "the file starts with a byte-order mark, which makes strict parsers drop every server", "Save it as UTF-8 without a byte-order mark (BOM)")
	}
	if file.IsEmpty() && !host.TrailingCommas && !hostconfig.IsTOML(file.Path) {
		found.add(Warning, start, "the file is empty, which is not valid JSON", "Write {} in it, or add a server with mcpkit install")
	}
	comment, comma := file.Extensions()
	if comment.Line > 0 && !host.Comments {
		found.add(Fault, comment, host.Title+" reads strict JSON, which has no comments", "Delete this comment and any others")
	}
	if comma.Line > 0 && !host.TrailingCommas {
		found.add(Fault, comma, host.Title+" does not accept a trailing comma", "Delete this comma and any others before a closing bracket")
	}
	checkKeys(host, file, &found)
	return found
}

func checkKeys(host hosts.Host, file *hostconfig.File, found *Findings) {
	right := fmt.Sprintf("%q", host.Key)
	if hostconfig.IsTOML(file.Path) {
		right = "[" + host.Key + ".NAME]"
	}
	wrong := func(keys ...string) {
		if len(file.Keys(keys...)) > 0 {
			found.add(Fault, file.Find(keys...), fmt.Sprintf("%s does not read servers from %q", host.Title, strings.Join(keys, ".")), "Put them under "+right)
		}
	}
	wrong("mcp", "servers")
	top := file.Keys()
	for i, key := range top {
		switch bare := strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "", ".", "").Replace(key)); {
		case key == host.Key && slices.Contains(top[i+1:], key):
			found.add(Fault, file.Find(key), right+" appears twice, and the servers in the first are lost", "Move them all under one")
		case key == host.Key:
		case slices.Contains([]string{"mcpservers", "mcpserver", "servers", "contextservers"}, bare),
			!file.Has(host.Key) && len(key)+1 >= len(host.Key) && fault.Nearest(key, []string{host.Key}) != "":
			wrong(key)
		case file.Has(key, "command") && file.Has(key, "args"):
			found.add(Fault, file.Find(key), fmt.Sprintf("the server %q is outside %s", key, right), "Move it inside")
		}
	}
	seen := map[string]bool{}
	for _, name := range file.Keys(host.Key) {
		if seen[name] {
			found.add(Fault, file.Find(host.Key, name), fmt.Sprintf("two servers are named %q, and the first is lost", name), "Rename one")
		}
		seen[name] = true
	}
}

// checkUnread examines a file with servers that the host does not read.
func checkUnread(config hosts.Config, file *hostconfig.File) (found Findings) {
	host, level := config.Host, Fault
	problem := fmt.Sprintf("%s does not read servers from this file", host.Title)
	if filepath.Base(config.Path) == filepath.Base(config.Instead) {
		problem = fmt.Sprintf("%s is an MSIX package here: it reads %s, and not this file", host.Title, config.Instead)
	}
	if read, err := hostconfig.Read(config.Instead); err == nil &&
		!slices.ContainsFunc(file.Keys(host.Key), func(name string) bool { return !read.Has(host.Key, name) }) {
		level = Warning // each server is there too
	}
	found.add(level, file.Find(host.Key), problem, "Move them to "+config.Instead)
	return found
}
