package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/doctor"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/internal/english"
)

type installCommand struct {
	edit  editFlags
	entry entryFlags
	force bool
}

func newInstallCommand() *cobra.Command {
	var c installCommand
	cmd := &cobra.Command{
		Use:   "install SERVER --host HOST [-- ARG...]",
		Short: "Add a server to a host's config",
		Long: `Add a server to a host's config, with absolute paths.

The server is first started once, as the host would start it, to prove that the
entry works. The old config is backed up, and all else in it stays as it is.`,
		Example: `  mcpkit install filesystem --host claude-desktop -- ~/notes
  mcpkit install sqlite --host vscode --project --name sales -- sales.db --write
  mcpkit install gateway --host cursor -- --config servers.json`,
		Args: exactlyOne("a server; mcpkit list shows them"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.run(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), args[0], args[1:])
		},
	}
	c.edit.add(cmd)
	c.entry.add(cmd)
	cmd.Flags().BoolVar(&c.force, "force", false, "replace an entry of the same name")
	return cmd
}

func (c *installCommand) run(ctx context.Context, stdout, stderr io.Writer, server string, args []string) error {
	config, err := c.edit.config()
	if err != nil {
		return err
	}
	if config.Instead != "" {
		return fmt.Errorf("%s does not read servers from %s, but from %s", config.Host.Title, config.Path, config.Instead)
	}
	made, err := c.entry.make(ctx, config, server, args)
	if err != nil {
		return err
	}
	e := edit{config: config, name: made.name, secrets: made.secrets, private: len(made.Env)+len(made.secrets) > 0}
	e.apply = func(file *hostconfig.File) (*hostconfig.File, error) {
		after, err := file.Set(config.Host.Key, e.name, made.Definition)
		if was := e.entryIn(file); err == nil && !c.force && was.Raw != nil && !sameEntry(was, e.entryIn(after)) {
			err = fmt.Errorf("%s already has a server named %q, at line %d; replace it with --force, or choose another --name", file.Path, e.name, was.Line)
		}
		return after, err
	}
	report, err := e.preview()
	if err != nil {
		return err
	}

	examiner := doctor.Doctor{Launch: true, Timeout: startTime, TrustProjects: true}
	examiner.PathsOf = func(string, []string) ([]string, bool) { return made.paths, true }
	proof := examiner.CheckEntry(ctx, config, hostconfig.Entry{Name: e.name, Command: made.Command, Args: made.Args, Env: made.Env}, made.secrets)
	if proof.Findings.Count(doctor.Fault) > 0 { // beside which a warning is the same news, or can wait
		proof.Findings = slices.DeleteFunc(proof.Findings, func(f doctor.Finding) bool { return f.Level != doctor.Fault })
	}
	writeFindings(stderr, "", proof.Findings)
	switch {
	case proof.Findings.Count(doctor.Fault) > 0:
		return fmt.Errorf("the entry would not work in %s, so nothing was written", config.Host.Title)
	case proof.Tools == nil:
		writeLine(stderr, "The server was %s.", proof.Skipped)
	case !c.edit.asJSON:
		writeLine(stdout, "The server starts, and offers %s.", english.Count(*proof.Tools, "tool"))
	}
	if made.lacksFolders {
		writeLine(stderr, "No folder was named after --, so the server has only those that %s offers it, which may be none.", config.Host.Title)
	}
	return c.edit.finish(ctx, stdout, e, report, "Installed "+e.name+" in")
}
