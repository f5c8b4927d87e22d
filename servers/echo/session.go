package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpkit/mcpkit/pkg/common"
)

// An inspector reports how the server was started.
type inspector struct {
	args, environ []string
	// remote keeps the command line from callers who did not write it.
	remote bool
}

func (in *inspector) tool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "inspect_session",
		Description: "Show the client, protocol revision, working directory, arguments, PATH and variable names that this server got, and what looks wrong.",
		Returns:     "A line for each fact, and a `note:` for each thing that looks wrong. No variable's value but PATH's.",
		Effect:      common.Reads,
	}, in.inspect)
}

func (in *inspector) inspect(ctx context.Context, _ struct{}) (common.Result, error) {
	client := common.Client(ctx)
	capabilities, err := json.Marshal(client.Capabilities) // mcp-go's types are written for this encoder
	if err != nil {
		return common.Result{}, err
	}
	notes := clientNotes(client)
	dir, err := os.Getwd()
	if err != nil {
		notes = append(notes, "the working directory is gone")
	} else if filepath.Dir(dir) == dir || strings.EqualFold(filepath.Base(dir), "system32") {
		notes = append(notes, "relative paths start at "+dir+", so give servers absolute ones")
	}
	args := "not shown over HTTP"
	if !in.remote {
		args, notes = fmt.Sprintf("%q", in.args), append(notes, argumentNotes(in.args)...)
	}
	path, names, variableNotes := readVariables(in.environ)

	var text strings.Builder
	fmt.Fprintf(&text, "client: %s\nprotocol: %s\ncapabilities: %s\nsystem: %s/%s\nworking directory: %s\narguments: %s\n",
		cmp.Or(strings.TrimSpace(client.Name+" "+client.Version), "unknown"), cmp.Or(client.Revision, "unknown"),
		capabilities, runtime.GOOS, runtime.GOARCH, dir, args)
	for _, note := range slices.Concat(notes, pathNotes(path), variableNotes) {
		fmt.Fprintf(&text, "note: %s.\n", note)
	}
	fmt.Fprintf(&text, "PATH: %s\nother variables: %s", path, strings.Join(names, " "))
	return common.Text(text.String()), nil
}

func clientNotes(client common.ClientInfo) []string {
	switch {
	case client.Name == "":
		return []string{"the client did not name itself; it may have called before initialize"}
	case client.Revision < mcp.ProtocolVersion20250618:
		return []string{"this revision has no structured results, resource links or elicitation; a newer host may"}
	}
	return nil
}

func argumentNotes(args []string) (notes []string) {
	for _, arg := range args {
		switch {
		case hasPlaceholder(arg):
			notes = append(notes, fmt.Sprintf("the host did not expand the variable in %q; write the value out", arg))
		case strings.HasPrefix(arg, "~"):
			notes = append(notes, fmt.Sprintf("the host did not expand the ~ in %q, and many servers do not either", arg))
		case strings.ContainsAny(arg, "\b\f\n\r\t"):
			notes = append(notes, fmt.Sprintf("%q holds a control character; in a config, write each backslash twice", arg))
		case strings.HasPrefix(arg, `"`), strings.HasPrefix(arg, "'"):
			notes = append(notes, fmt.Sprintf("the quotes in %q are part of the argument, since no shell removes them", arg))
		}
	}
	return notes
}

// readVariables returns PATH, the names of the others, and notes that hold no value.
func readVariables(environ []string) (path string, names, notes []string) {
	home := "HOME"
	if runtime.GOOS == "windows" {
		home = "USERPROFILE"
	}
	for _, variable := range slices.Sorted(slices.Values(environ)) {
		name, value, named := strings.Cut(variable, "=")
		switch {
		case !named || name == "":
			continue
		case name == "PATH", runtime.GOOS == "windows" && strings.EqualFold(name, "PATH"):
			path = value
			continue
		case hasPlaceholder(value):
			notes = append(notes, name+" holds a variable that the host did not expand")
		case value != strings.TrimSpace(value):
			notes = append(notes, name+" starts or ends with white space")
		}
		names = append(names, name)
	}
	if !slices.Contains(names, home) {
		notes = append(notes, home+" is not set, so ~ cannot be expanded")
	}
	return path, names, notes
}

func pathNotes(path string) (notes []string) {
	if path == "" {
		return []string{"PATH is not set, so no program can be found by name"}
	}
	onlySystem := true
	for _, dir := range filepath.SplitList(path) {
		if dir != "" && !filepath.IsAbs(dir) {
			notes = append(notes, fmt.Sprintf("%q in PATH is not an absolute path", dir))
		}
		onlySystem = onlySystem && slices.Contains([]string{"/usr/bin", "/bin", "/usr/sbin", "/sbin", "/usr/local/bin", "/usr/local/sbin"}, dir)
	}
	if onlySystem {
		notes = append(notes, "PATH has only the system's folders, so programs from Homebrew or a version manager need absolute paths")
	}
	return notes
}

func hasPlaceholder(text string) bool {
	return strings.ContainsAny(text, "$%") && regexp.MustCompile(`\$\{.+\}|^\$[A-Z_]+(/|$)|%[A-Z_]{3,}%`).MatchString(text)
}
