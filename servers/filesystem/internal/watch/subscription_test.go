package watch

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

func TestATreeThatLeavesGivesBackItsWatches(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a folder that holds watched ones cannot be renamed")
	}
	top := servertest.Tree(t, map[string]string{"root/a/b/c/x": "", "root/stays/": ""})
	guard, err := safepath.New(safepath.Config{Writable: []string{filepath.Join(top, "root")}})
	if err != nil {
		t.Fatal(err)
	}
	hub, bursts := NewHub(runtime.GOOS), make(chan Burst, queueLength)
	if err := hub.Watch(t.Context(), guard, ".", func(b Burst) { bursts <- b }); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(filepath.Join(top, "root", "a"), filepath.Join(top, "away")); err != nil {
		t.Fatal(err)
	}
	<-bursts
	hub.mu.Lock()
	defer hub.mu.Unlock()
	if len(hub.byFolder) != 2 {
		t.Errorf("still watched: %v", hub.byFolder)
	}
}
