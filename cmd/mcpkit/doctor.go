package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/doctor"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
	"github.com/mcpkit/mcpkit/internal/english"
)

type doctorCommand struct {
	place    placeFlags
	examiner doctor.Doctor
	asJSON   bool
}

// A diagnosis is all that doctor found.
type diagnosis struct {
	Configs  []*doctor.Report `json:"configs"`
	Faults   int              `json:"faults"`
	Warnings int              `json:"warnings"`
}

func newDoctorCommand() *cobra.Command {
	var c doctorCommand
	cmd := &cobra.Command{
		Use:   "doctor [--host HOST] [--config FILE] [--launch]",
		Short: "Check every configured server, and say how to fix what is wrong",
		Long: `Check every server in the hosts' configs, the user's and this folder's, and say how
to fix what is wrong. The exit status is 1 if there is a fault.`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unexpected argument %q; name a host with --host, or a file with --config", args[0])
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), cmd.OutOrStdout()) },
	}
	c.place.addHostAndPath(cmd, "")
	cmd.Flags().BoolVar(&c.examiner.Launch, "launch", false, "also start each server as its host would; a project's only if named with --config")
	cmd.Flags().DurationVar(&c.examiner.Timeout, "timeout", startTime, "how long a launched server has to answer")
	addJSONFlag(cmd, &c.asJSON)
	return cmd
}

func (c *doctorCommand) run(ctx context.Context, w io.Writer) error {
	configs, reports, err := c.find()
	if err != nil {
		return err
	}
	c.examiner.TrustProjects, c.examiner.PathsOf = c.place.path != "", catalogPaths()
	d := diagnosis{Configs: append(reports, c.examiner.Check(ctx, configs...)...)}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	servers := 0
	for _, report := range d.Configs {
		all := slices.Clone(report.Findings)
		for _, server := range report.Servers {
			all, servers = append(all, server.Findings...), servers+1
		}
		d.Faults, d.Warnings = d.Faults+all.Count(doctor.Fault), d.Warnings+all.Count(doctor.Warning)
	}
	switch {
	case c.asJSON:
		err = writeJSON(w, d)
	case len(d.Configs) == 0 && c.place.path != "":
		writeLine(w, "%s holds no servers, and its host reads them from %s.", configs[0].Path, configs[0].Instead)
	case len(d.Configs) == 0:
		writeLine(w, "No config of %s was found. Name one with --config, or make one with mcpkit install.", cmp.Or(c.place.host, "any host"))
	default:
		for _, report := range d.Configs {
			writeReport(w, report)
		}
		writeLine(w, "%s checked: %s, %s.", english.Count(servers, "server"), english.Count(d.Faults, "fault"), english.Count(d.Warnings, "warning"))
		if !c.examiner.Launch && d.Faults == 0 && servers > 0 {
			writeLine(w, "None was started; --launch does that.")
		}
	}
	if err == nil && d.Faults > 0 {
		return exitFailed
	}
	return err
}

// find returns the configs to check, and a report for each host whose config is in doubt.
func (c *doctorCommand) find() (configs []hosts.Config, reports []*doctor.Report, err error) {
	if c.place.path != "" {
		config, err := c.place.config()
		return []hosts.Config{config}, nil, err
	}
	candidates, err := c.place.candidates()
	if err != nil {
		return nil, nil, err
	}
	system, err := hosts.ThisSystem()
	if err != nil {
		return nil, nil, err
	}
	for _, host := range candidates {
		existing, err := system.Existing(host)
		if configs = append(configs, existing...); err != nil {
			finding := doctor.Finding{Level: doctor.Fault, Problem: err.Error(), Fix: "Name the file with --config"}
			reports = append(reports, &doctor.Report{Host: host.Name, Title: host.Title, Findings: doctor.Findings{finding}})
		}
	}
	return configs, reports, nil
}

// catalogPaths returns a [doctor.Doctor.PathsOf] for our own servers, which reads
// the catalog only if one of them may be in use.
func catalogPaths() func(command string, args []string) ([]string, bool) {
	load := sync.OnceValues(new(catalogSource).load)
	return func(command string, args []string) ([]string, bool) {
		binary := strings.TrimSuffix(filepath.Base(command), ".exe")
		if len(args) == 0 || !strings.HasPrefix(binary, "mcp-") {
			return nil, false
		}
		servers, _ := load() // then none is ours
		server, err := findServer(servers, binary)
		return pathsIn(server.Settings, args), err == nil
	}
}

func writeReport(w io.Writer, report *doctor.Report) {
	if report.Host == "" {
		writeLine(w, "%s, by the rules of %s (--host names yours)", report.Path, report.Title)
	} else {
		writeLine(w, "%s: %s", report.Title, report.Path)
	}
	writeFindings(w, "", report.Findings)
	for _, server := range report.Servers {
		name := oneLine(server.Name)
		if server.Project != "" {
			name += " (for " + oneLine(server.Project) + ")"
		}
		switch writeFindings(w, name, server.Findings); {
		case server.Skipped != "":
			writeLine(w, "  skipped  %s: %s", name, oneLine(server.Skipped))
		case server.Findings.Count(doctor.Fault) > 0:
		case server.Tools != nil:
			writeLine(w, "  ok       %s: answered, with %s", name, english.Count(*server.Tools, "tool"))
		case len(server.Findings) == 0:
			writeLine(w, "  ok       %s", name)
		}
	}
	if len(report.Findings)+len(report.Servers) == 0 {
		writeLine(w, "  no servers")
	}
	fmt.Fprintln(w)
}

// writeFindings writes those of a server, or of a file if that is "".
func writeFindings(w io.Writer, server string, findings doctor.Findings) {
	const margin = "\n           "
	for _, f := range findings {
		var place []string
		if server != "" {
			place = append(place, server)
		}
		if f.Line > 0 {
			place = append(place, fmt.Sprintf("line %d", f.Line))
		}
		if f.Column > 0 {
			place = append(place, fmt.Sprintf("column %d", f.Column))
		}
		problem := strings.ReplaceAll(f.Problem, "\n", margin+"| ")
		if len(place) > 0 {
			problem = strings.Join(place, ", ") + ": " + problem
		}
		writeLine(w, "  %-8s %s%sFix: %s", f.Level, problem, margin, oneLine(f.Fix))
	}
}
