package render

import (
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
)

func TestALongRowGetsRoomInStepWithItsLine(t *testing.T) {
	const frame = len(`{"a":{"bytes":1000,"hex":""}}`)
	e := Export{keys: [][]byte{[]byte(`"a":`)}}
	for _, piece := range []string{"a", `"`, "\x01", "\xff"} {
		row := []engine.Value{engine.TextValue(strings.Repeat(piece, 1000))}
		for format, line := range map[Format][]byte{CSV: e.appendCSV(nil, row), JSONLines: e.appendObject(nil, row)} {
			if room := escapedSize(row, format); room+frame < len(line) || room > 2*len(line) {
				t.Errorf("%q as %s takes %d bytes, and gets %d", piece, format, len(line), room)
			}
		}
	}
}
