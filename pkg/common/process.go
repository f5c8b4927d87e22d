package common

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/mcpkit/mcpkit/internal/parent"
	"github.com/mcpkit/mcpkit/pkg/common/internal/httpserve"
	"github.com/mcpkit/mcpkit/pkg/common/internal/logging"
	"github.com/mcpkit/mcpkit/pkg/common/internal/settings"
	"github.com/mcpkit/mcpkit/pkg/common/internal/stdio"
	"github.com/mcpkit/mcpkit/pkg/version"
)

const exitBadSettings = 2

// An Exit returned by [Server.Start] ends the process with that status and no
// message, for a flag that does a job of its own instead of serving.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// A Process is a server's surroundings.
type Process struct {
	// Args are the command line's, without the program's name.
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs the server until it stops, and returns the exit status.
func (p Process) Run(server Server) (status int) {
	err := p.obey(server)
	if exit, ok := errors.AsType[Exit](err); ok {
		return int(exit)
	}
	if err != nil {
		fmt.Fprintf(p.Stderr, "%s: %s\n", server.binary(), strings.ReplaceAll(err.Error(), "\n", "; "))
		return exitBadSettings
	}
	return 0
}

func (p Process) obey(server Server) error {
	var shared options
	set := settings.New(server.Name)
	if server.Settings != nil {
		set.Add(server.Settings, false)
	}
	set.Add(&shared, true)
	action, err := set.Parse(p.Args, os.Getenv, "help", "version", "describe")
	if err != nil {
		return err
	}
	switch action {
	case "help":
		return writeHelp(p.Stdout, server.describe(set))
	case "version":
		_, err := fmt.Fprintln(p.Stdout, server.binary(), version.String())
		return err
	case "describe":
		return writeJSON(p.Stdout, server.describe(set))
	}
	return p.serve(server, set, shared)
}

func (p Process) serve(server Server, set *settings.Set, shared options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// With SIGPIPE caught, a closed stdout is a write error and clean-up runs.
	// Ignoring it instead would pass that on to child processes.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	go holdBallast(ctx)

	logs, err := logging.Open(shared.logOptions, p.Stderr)
	if err != nil {
		return err
	}
	defer logs.Close()
	slog.SetDefault(logs.Log)

	rt, err := newRuntime(server, set, shared, logs)
	if err != nil {
		return err
	}
	rt.Stdout, rt.serving = p.Stdout, ctx
	// What Start begins must outlive the signal, for the calls that are still open.
	life, endLife := context.WithCancel(context.Background())
	defer endLife()
	disarm := context.AfterFunc(ctx, endLife) // until there can be any
	if server.Start != nil {
		if err := server.Start(life, rt); err != nil {
			return err
		}
	}
	disarm()
	if server.Stop != nil {
		defer server.Stop()
	}
	defer endLife()
	if err := rt.begin(); err != nil {
		return err
	}
	if rt.remote {
		return httpserve.Serve(ctx, httpserve.Config{
			Options: shared.httpOptions, Protocol: rt.protocol, Routes: server.Routes, Log: rt.Log,
			Calling: func() bool { return rt.awaited.Load() > 0 },
		})
	}
	if stdin, ok := p.Stdin.(*os.File); ok && term.IsTerminal(int(stdin.Fd())) {
		writeWiringHint(p.Stderr, server)
	}
	parent.OnExit(stop)
	return stdio.Serve(ctx, rt.protocol, rt.callDirect, p.Stdin, p.Stdout)
}

func (s Server) binary() string { return cmp.Or(s.Command, "mcp-"+s.Name) }
