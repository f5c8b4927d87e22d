package secret

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/pkg/common/servertest"
)

func args(words ...string) hostconfig.Entry { return hostconfig.Entry{Args: words} }

func TestSecretsAreHiddenWhereverTheyAre(t *testing.T) {
	for _, entry := range []hostconfig.Entry{
		{Env: map[string]string{"ANY": "swordfish"}},
		{Env: map[string]string{"PEM": "-----\nswordfish\n-----"}},
		{Env: map[string]string{"DATABASE": "postgres://me:swordfish@db/x"}},
		{Headers: map[string]string{"Authorization": "Bearer swordfish"}},
		{URL: "https://swordfish@example.test/mcp"},
		{URL: "https://example.test/mcp?a=1&k=swordfish"},
		{Command: "/opt/my tools/server --api-key swordfish"},
		args("--token", "swordfish"),
		args("-p", "swordfish"),
		args("Driver=x;Uid=me;Pwd=swordfish;"),
		args("--header", "Authorization: Basic swordfish"),
		args("--api-key=swordfish"),
		args("--token swordfish"),
		args("-e", "GITHUB_TOKEN=swordfish"),
		args("--header", "Authorization: Bearer swordfish"),
		args("--config", `{"apiKey":"swordfish"}`),
		args("--env=SECRET=swordfish"),
		args("Server=db;User=me;Password=swordfish;"),
		args("mysql://me:sword%66ish@db"),
		args("-c", "cd /x && PASSWORD=swordfish server"),
	} {
		var m Masker
		m.AddEntry(entry)
		servertest.Lacks(t, m.Mask(fmt.Sprintf("bad key swordfish, from %+v", entry)), "swordfish")
	}
	var hyphened Masker
	hyphened.AddEntry(args("--token", "-swordfish"))
	servertest.Lacks(t, hyphened.Mask("-swordfish"), "swordfish")
	for _, value := range []string{"ghp_a1b2c3", "https://example.test/s/0123456789abcdefghij/mcp"} {
		var m Masker
		m.AddEntry(args(value))
		servertest.Contains(t, m.Mask(value), Hidden)
	}
}

func TestWhatIsHarmlessStaysReadable(t *testing.T) {
	entry := hostconfig.Entry{
		Command: `C:\Program Files\node20\node.exe`,
		Args:    strings.Fields(`-y @scope/server@1.2.3 /srv/data2024 C:\v2\x.db --token-file /etc/t --max-result-bytes 512KiB --read-only stdio sales2024.db http://127.0.0.1:8080/mcp`),
		Env:     map[string]string{"PATH": "/srv/data2024", "DEBUG": "true"},
	}
	var m Masker
	m.AddEntry(entry)
	m.AddEnviron([]string{"KEYTIMEOUT=512", "PWD=/srv/data2024"})
	if text := fmt.Sprint(entry.Command, entry.Args, entry.Env); m.Mask(text) != text {
		t.Error(m.Mask(text))
	}
}

func FuzzAddEntry(f *testing.F) {
	f.Add("a b", "--x=y z", "://@/?&=")
	f.Fuzz(func(t *testing.T, command, arg, value string) {
		var m Masker
		m.AddEntry(hostconfig.Entry{Command: command, Args: []string{arg, "--token", value}, URL: value, Env: map[string]string{"KEY": value}})
		if len(value) >= minNamed && m.Mask(value) != Hidden {
			t.Errorf("%q is shown as %q", value, m.Mask(value))
		}
	})
}
