package child

import (
	"os/exec"

	"github.com/mcpkit/mcpkit/internal/jobobject"
)

// A family ends a Job Object.
type family func()

func startFamily(cmd *exec.Cmd) (family, error) { return jobobject.Start(cmd, (*exec.Cmd).Start) }

// terminate cannot ask: Windows has no signal for it.
func (f family) terminate() { f() }

func (f family) kill() { f() }
