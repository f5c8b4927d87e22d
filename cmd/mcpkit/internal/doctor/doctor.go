// Package doctor finds what keeps a host from starting its servers, and says how
// to fix it. Start at [Doctor.Check]: file.go checks a config as a whole,
// entry.go, command.go and args.go one server in it, and launch.go that server
// running.
package doctor

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hosts"
)

// maxLaunches is how many servers start at once.
const maxLaunches = 4

// A Level is how much a finding matters.
type Level string

// A fault keeps a server from working as written, and a warning may.
const (
	Fault   Level = "fault"
	Warning Level = "warning"
)

// A Finding is one thing that is wrong. It holds no secret.
type Finding struct {
	Level   Level  `json:"level"`
	Line    int    `json:"line,omitzero"`
	Column  int    `json:"column,omitzero"`
	Problem string `json:"problem"`
	Fix     string `json:"fix"`
}

// Findings are in the order found.
type Findings []Finding

func (all *Findings) add(level Level, at hostconfig.Position, problem, fix string) {
	if f := (Finding{level, at.Line, at.Column, problem, fix}); !slices.Contains(*all, f) {
		*all = append(*all, f)
	}
}

func (all *Findings) addError(err error) {
	if located, ok := errors.AsType[*hostconfig.Error](err); ok {
		all.add(Fault, located.Position, located.Problem, located.Fix)
	} else {
		all.add(Fault, hostconfig.Position{}, err.Error(), "Check the path, and that you may read the file")
	}
}

// Count returns how many are of a level.
func (all Findings) Count(level Level) (n int) {
	for _, f := range all {
		if f.Level == level {
			n++
		}
	}
	return n
}

// A Report is the result for one config.
type Report struct {
	// Host is "" if the file could be any host's.
	Host     string    `json:"host"`
	Title    string    `json:"-"`
	Path     string    `json:"path"`
	Findings Findings  `json:"findings"`
	Servers  []*Server `json:"servers"`
}

// A Server is the result for one entry.
type Server struct {
	Name string `json:"name"`
	// Project is set for an entry that a user's config keeps for one project.
	Project string `json:"project,omitempty"`
	// Tools is how many it offered, if it was started and answered.
	Tools *int `json:"tools,omitzero"`
	// Skipped says why it was not checked or not started.
	Skipped  string   `json:"skipped,omitempty"`
	Findings Findings `json:"findings"`
}

// A Doctor checks configs.
type Doctor struct {
	// Launch has each server started or reached, and given Timeout to answer.
	Launch  bool
	Timeout time.Duration
	// TrustProjects allows that for a project's config, which anyone may have written.
	TrustProjects bool
	// PathsOf, if set, returns the paths among the arguments of a server that it
	// knows. Those servers expand ~ themselves. Of any other, paths are guessed.
	PathsOf func(command string, args []string) (paths []string, known bool)
}

// Check examines each config and each server in it. A file that the host does
// not read gets a report only if it has servers.
func (d Doctor) Check(ctx context.Context, configs ...hosts.Config) (reports []*Report) {
	var launches sync.WaitGroup
	defer launches.Wait()
	slots := make(chan struct{}, maxLaunches)
	for _, config := range configs {
		report := &Report{Host: config.Host.Name, Title: config.Host.Title, Path: config.Path}
		file, err := hostconfig.Read(config.Path)
		switch {
		case config.Instead != "" && (err != nil || len(file.Keys(config.Host.Key)) == 0):
			continue
		case config.Instead != "":
			report.Findings = checkUnread(config, file)
		case err != nil:
			report.Findings.addError(err)
		default:
			report.Findings = CheckFile(config, file)
			for _, e := range d.examinations(config, file, report) {
				if report.Servers = append(report.Servers, e.Server); e.inspect() {
					launches.Go(func() {
						slots <- struct{}{}
						defer func() { <-slots }()
						e.start(ctx)
					})
				}
			}
		}
		reports = append(reports, report)
	}
	return reports
}

// CheckEntry examines one server that need not be in the config yet. It hides
// known as well as what looks like a secret.
func (d Doctor) CheckEntry(ctx context.Context, config hosts.Config, entry hostconfig.Entry, known []string) *Server {
	e := d.examination(config, entry)
	e.secrets().Add(known...)
	if e.inspect() {
		e.start(ctx)
	}
	return e.Server
}

// examinations returns one for each server in a file.
func (d Doctor) examinations(config hosts.Config, file *hostconfig.File, report *Report) (all []*examination) {
	add := func(d Doctor, config hosts.Config, project string, keys ...string) {
		entries, err := file.Entries(keys...)
		if err != nil {
			report.Findings.addError(err)
		}
		for _, entry := range entries {
			e := d.examination(config, entry)
			e.Project = project
			all = append(all, e)
		}
	}
	add(d, config, "", config.Host.Key)
	if config.Host.Name == hosts.ClaudeCode && config.Project == "" {
		d.TrustProjects = true // the user added these, and they are in the user's file
		for _, config.Project = range file.Keys("projects") {
			if _, err := os.Stat(config.Project); err == nil {
				add(d, config, config.Project, "projects", config.Project, config.Host.Key)
			}
		}
	}
	return all
}
