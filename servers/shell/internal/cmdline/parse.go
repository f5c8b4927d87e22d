// Package cmdline reads the part of bash's language that can be checked before
// it runs. [Parse] turns text into steps, and a [Scope] expands their words. No
// text ever reaches a shell.
package cmdline

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

// The limits of one command line.
const (
	maxLineBytes = 256 << 10
	maxCommands  = 100
	maxStages    = 16
)

// maxNameBytes is the longest word that [Programs] takes for a name.
const maxNameBytes = 100

// When says after which exit status a step runs.
type When int

// A step follows ";" or a newline, "&&", or "||".
const (
	Always When = iota
	AfterSuccess
	AfterFailure
)

// A Step is one pipeline.
type Step struct {
	When     When
	Negated  bool
	Commands []Command
}

// Runs reports whether the step runs after one that ended with status.
func (s Step) Runs(status int) bool {
	return s.When == Always || (s.When == AfterSuccess) == (status == 0)
}

// A Command is one program's words and redirections, not yet expanded.
type Command struct {
	words     []*syntax.Word
	redirects []*syntax.Redirect
}

// Parse reads a command line, and refuses all that it cannot run.
func Parse(text string) ([]Step, error) {
	switch {
	case len(text) > maxLineBytes:
		return nil, fault.TooLarge.Errorf("the command is over the limit of %d bytes", maxLineBytes).Hint("Pass long input as stdin")
	case strings.ContainsRune(text, 0):
		return nil, fault.InvalidArgument.Errorf("the command holds a NUL")
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, fault.InvalidArgument.Errorf("cannot parse the command: %w", err).Hint("Quote it as for bash")
	}
	if err := refuseUnsupported(file); err != nil {
		return nil, err
	}
	var steps []Step
	for _, stmt := range file.Stmts {
		steps = appendSteps(steps, stmt, Always)
	}
	if len(steps) == 0 {
		return nil, fault.InvalidArgument.Errorf("the command is empty")
	}
	for _, step := range steps {
		if len(step.Commands) > maxStages {
			return nil, fault.TooLarge.Errorf("a pipeline is over the limit of %d commands", maxStages)
		}
	}
	return steps, nil
}

// Programs returns the first word of each command in a line that may have been
// refused, or "?" for one that is not a short, plain word.
func Programs(text string) (names []string) {
	if len(text) > maxLineBytes {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && len(names) < maxCommands {
			name := call.Args[0].Lit()
			if len(name) > maxNameBytes {
				name = ""
			}
			names = append(names, cmp.Or(name, "?"))
		}
	}
	return names
}

func appendSteps(steps []Step, stmt *syntax.Stmt, when When) []Step {
	if list, ok := stmt.Cmd.(*syntax.BinaryCmd); ok {
		switch list.Op {
		case syntax.AndStmt:
			return appendSteps(appendSteps(steps, list.X, when), list.Y, AfterSuccess)
		case syntax.OrStmt:
			return appendSteps(appendSteps(steps, list.X, when), list.Y, AfterFailure)
		}
	}
	return append(steps, Step{When: when, Negated: stmt.Negated, Commands: stages(stmt)})
}

func stages(stmt *syntax.Stmt) []Command {
	pipe, ok := stmt.Cmd.(*syntax.BinaryCmd)
	if !ok {
		return []Command{{words: stmt.Cmd.(*syntax.CallExpr).Args, redirects: stmt.Redirs}}
	}
	commands := stages(pipe.X)
	if last := &commands[len(commands)-1]; pipe.Op == syntax.PipeAll {
		stdout := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "1"}}}
		last.redirects = append(last.redirects, &syntax.Redirect{Op: syntax.DplOut, N: &syntax.Lit{Value: "2"}, Word: stdout})
	}
	return append(commands, stages(pipe.Y)...)
}

// refuseUnsupported lists the nodes that may appear, so a new kind is refused.
func refuseUnsupported(file *syntax.File) (err error) {
	commands := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		if _, ok := node.(*syntax.CallExpr); ok {
			commands++
		}
		if err == nil && commands > maxCommands {
			err = fault.TooLarge.Errorf("the line is over the limit of %d commands", maxCommands).Hint("Split it over several calls")
		}
		if what, instead := unsupported(node); err == nil && what != "" {
			err = fault.Denied.Errorf("%s is not supported, so nothing was run", what).Hint("%s", instead)
		}
		return err == nil
	})
	return err
}

func unsupported(node syntax.Node) (what, instead string) {
	switch node := node.(type) {
	case nil, *syntax.File, *syntax.BinaryCmd, *syntax.CallExpr, *syntax.Redirect,
		*syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		return "", ""
	case *syntax.Stmt:
		switch {
		case node.Background:
			return "&", "Set background to true, then call job_output"
		case node.Cmd == nil:
			return "a redirection with no command", "Put a command before it, such as true"
		}
		return "", ""
	case *syntax.ParamExp:
		if node.Param == nil || !node.Short && node.End().Offset()-node.Pos().Offset() != uint(len("${}")+len(node.Param.Value)) {
			return "an operator inside ${ }", "Write the value out"
		}
		return "", ""
	case *syntax.CmdSubst:
		return "command substitution", "Pipe the inner command to xargs, or run it first; put a literal ` or $( in single quotes"
	case *syntax.ProcSubst:
		return "process substitution", "Use a pipe, with - as the file name"
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause:
		return "arithmetic", "Write the number out"
	case *syntax.ForClause, *syntax.WhileClause:
		return "a loop", "Give one command many files with a glob such as src/**/*.go or with xargs, or join commands with ;"
	case *syntax.IfClause, *syntax.CaseClause, *syntax.TestClause:
		return "a conditional", "Use test with && and ||"
	case *syntax.Subshell, *syntax.Block:
		return "grouping with ( ) or { }", "Join the commands with && or ;, and use cd or cwd for another folder"
	case *syntax.Assign, *syntax.DeclClause:
		return "setting a variable", "Write the value out; the operator can give programs a variable with --env NAME=VALUE"
	case *syntax.ExtGlob:
		return "an extended glob", "Use *, **, ?, [ ] and { }, or find"
	}
	return "this shell syntax", "Use plain commands joined by |, &&, || or ;"
}
