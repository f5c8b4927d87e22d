package common

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/mcpkit/mcpkit/pkg/common/internal/logging"
	"github.com/mcpkit/mcpkit/pkg/common/internal/parent"
	"github.com/mcpkit/mcpkit/pkg/common/internal/settings"
	"github.com/mcpkit/mcpkit/pkg/common/internal/stdio"
	"github.com/mcpkit/mcpkit/pkg/version"
)

const exitBadSettings = 2

// An Exit returned by [Server.Start] ends the process with that status and no
// message, for a flag that does a job of its own instead of serving.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// A process is a server's surroundings.
type process struct {
	args                  []string
	getenv                func(string) string
	stdin, stdout, stderr *os.File
}

func (p process) run(server Server) (status int) {
	err := p.obey(server)
	if exit, ok := errors.AsType[Exit](err); ok {
		return int(exit)
	}
	if err != nil {
		fmt.Fprintf(p.stderr, "%s: %s\n", server.binary(), strings.ReplaceAll(err.Error(), "\n", "; "))
		return exitBadSettings
	}
	return 0
}

func (p process) obey(server Server) error {
	var shared options
	set := settings.New(server.Name)
	if server.Settings != nil {
		set.Add(server.Settings, false)
	}
	set.Add(&shared, true)
	action, err := set.Parse(p.args, p.getenv, "help", "version", "describe")
	if err != nil {
		return err
	}
	switch action {
	case "help":
		return writeHelp(p.stdout, server.describe(set))
	case "version":
		_, err := fmt.Fprintln(p.stdout, server.binary(), version.String())
		return err
	case "describe":
		return writeJSON(p.stdout, server.describe(set))
	}
	return p.serve(server, set, shared)
}

func (p process) serve(server Server, set *settings.Set, shared options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// With SIGPIPE caught, a closed stdout is a write error and clean-up runs.
	// Ignoring it instead would pass that on to child processes.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	logs, err := logging.Open(shared.Options, p.stderr)
	if err != nil {
		return err
	}
	defer logs.Close()
	slog.SetDefault(logs.Log)

	rt, err := newRuntime(server, set, shared, logs)
	if err != nil {
		return err
	}
	rt.Stdout = p.stdout
	if server.Start != nil {
		if err := server.Start(ctx, rt); err != nil {
			return err
		}
	}
	if server.Stop != nil {
		defer server.Stop()
	}
	defer stop()
	if err := rt.begin(); err != nil {
		return err
	}
	if term.IsTerminal(int(p.stdin.Fd())) {
		writeWiringHint(p.stderr, server)
	}
	parent.OnExit(stop)
	return stdio.Serve(ctx, rt.protocol, rt.callDirect, p.stdin, p.stdout)
}

func (s Server) binary() string { return "mcp-" + s.Name }
