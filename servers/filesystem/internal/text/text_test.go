package text

import (
	"errors"
	"strings"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

func TestTheTailOfAFileThatShrankIsAConflict(t *testing.T) {
	content := strings.NewReader(strings.Repeat("line\n", chunkBytes))
	f, err := Open(content, 2*content.Size(), "")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := f.Read(t.Context(), Range{Tail: 1, Room: 100}); !errors.Is(err, fault.Conflict) {
		t.Errorf("got %v", err)
	}
}
