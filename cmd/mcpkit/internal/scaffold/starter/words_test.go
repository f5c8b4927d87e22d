package main

import (
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
)

const pkg = "cmd/mcpkit/internal/scaffold/starter"

func TestCountWords(t *testing.T) {
	servertest.BothEras(t, func(t *testing.T, revision string) {
		session := servertest.Host{Revision: revision}.Start(t, servertest.Command(t, pkg))
		if got := session.Text("count_words", servertest.Args{"text": "one  two\nthree"}); got != "3" {
			t.Errorf("got %q, want 3", got)
		}
		session.Fails(fault.InvalidArgument, "count_words", servertest.Args{"text": " "})
	})
}
