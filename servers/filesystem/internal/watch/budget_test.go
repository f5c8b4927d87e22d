package watch

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

func TestMacOSCountsADescriptorForEachFile(t *testing.T) {
	files := map[string]string{}
	for i := range maxDescriptors + 10 {
		files[fmt.Sprintf("%d/in/%d", i%2, i)] = ""
	}
	guard, err := safepath.New(safepath.Config{ReadOnly: []string{servertest.Tree(t, files)}})
	if err != nil {
		t.Fatal(err)
	}
	watch := func(ctx context.Context, hub *Hub, name string) error {
		return hub.Watch(ctx, guard, name, func(Burst) {})
	}
	if err := watch(t.Context(), NewHub("linux"), "."); err != nil {
		t.Fatal(err)
	}

	hub := NewHub("darwin")
	if err := watch(t.Context(), hub, "."); !errors.Is(err, fault.Unavailable) {
		t.Fatalf("watching all gave %v", err)
	}
	first, stop := context.WithCancel(t.Context())
	defer stop()
	if err := errors.Join(watch(first, hub, "0"), watch(first, hub, "0/in")); err != nil {
		t.Fatalf("a refused watch kept its share, or a shared folder counted twice: %v", err)
	}
	if err := watch(t.Context(), hub, "1"); !errors.Is(err, fault.Unavailable) {
		t.Fatalf("watching the other half too gave %v", err)
	}
	stop()
	servertest.Eventually(t, "its share is given back", func() bool { return watch(t.Context(), hub, "1") == nil })
}
