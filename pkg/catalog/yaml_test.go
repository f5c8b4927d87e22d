package catalog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/configfile"
)

func TestTextDefaultStaysAsTyped(t *testing.T) {
	for _, text := range []string{"007", "1.10", "2024-01-05", "true", "0x10"} {
		var params []Param
		if err := configfile.Decode("f", []byte("- {name: a, type: string, default: "+text+"}"), &params); err != nil || params[0].Default != text {
			t.Errorf("%s became %#v, %v", text, params, err)
		}
	}
	err := configfile.Decode("f", []byte("- name: a\n  fallback: 1\n"), new([]Param))
	if !strings.Contains(fmt.Sprint(err), `line 2: unknown key "fallback"`) {
		t.Errorf("got %v", err)
	}
}
