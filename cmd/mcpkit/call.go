package main

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/client"
	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
	"github.com/mcpkit/mcpkit/pkg/fault"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

type callCommand struct {
	arguments, resource, prompt string
	url, revision, saveDir      string
	headers                     []string
	raw, verbose                bool
	timeout                     time.Duration

	stdin          io.Reader
	stdout, stderr io.Writer
}

func newCallCommand() *cobra.Command {
	var c callCommand
	cmd := &cobra.Command{
		Use:   "call [TOOL] [key=value]... {-- COMMAND [ARG]... | --url URL}",
		Short: "Call a tool of any server, or list what it offers",
		Long: `Call a tool of any server and print the result. Without TOOL, list what the server offers.

A value is text where the tool's schema says so. Any other is read as JSON if it
is JSON, else as text. The exit status is 1 if the tool reports an error.`,
		Example: `  mcpkit call -- mcp-filesystem .
  mcpkit call read_text_file path=README.md head=5 -- mcp-filesystem .
  mcpkit call echo --json '{"message": "hi", "n": [1, 2]}' -- mcp-echo
  mcpkit call --resource echo://hello -- mcp-echo
  mcpkit call list_tables --url http://127.0.0.1:8080/mcp --header 'Authorization: Bearer ${TOKEN}'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			c.stdin, c.stdout, c.stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			words, command := splitAtDash(cmd, args)
			return c.run(cmd.Context(), words, command)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.arguments, "json", "", "`ARGS` as a JSON object, or - to read it from stdin; key=value adds to it")
	flags.StringVar(&c.resource, "resource", "", "read the resource at `URI`")
	flags.StringVar(&c.prompt, "prompt", "", "get the prompt `NAME`")
	flags.StringVar(&c.url, "url", "", "reach a running server at `URL`, by Streamable HTTP or SSE")
	flags.StringArrayVarP(&c.headers, "header", "H", nil, "send `'NAME: VALUE'` with --url; ${VAR} is read from the environment")
	flags.StringVar(&c.revision, "protocol", "", "offer only this protocol `REVISION`, such as 2026-07-28")
	flags.StringVar(&c.saveDir, "save-dir", ".", "save images, sounds and binary resources in `DIR`")
	flags.BoolVar(&c.raw, "raw", false, "print the server's JSON result, and save nothing")
	flags.BoolVarP(&c.verbose, "verbose", "v", false, "show the server's stderr")
	flags.DurationVar(&c.timeout, "timeout", 5*time.Minute, "give up after this long")
	cmd.MarkFlagsMutuallyExclusive("resource", "prompt")
	cmd.MarkFlagsMutuallyExclusive("resource", "json")
	return cmd
}

func (c *callCommand) run(ctx context.Context, words, command []string) error {
	target, err := c.target(command)
	if err != nil {
		return err
	}
	var tool string
	if c.prompt == "" && len(words) > 0 && !strings.Contains(words[0], "=") {
		tool, words = words[0], words[1:]
	}
	switch {
	case c.resource != "" && (tool != "" || len(words) > 0):
		return usagef("--resource takes no tool or arguments")
	case tool == "" && c.prompt == "" && (len(words) > 0 || c.arguments != ""):
		return usagef("name the tool before its arguments")
	}
	arguments, err := parseArguments(ctx, c.arguments, c.stdin, words)
	if err != nil {
		return err
	}

	ctx, stop := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("the server did not answer within %s; --timeout allows longer", c.timeout))
	defer stop()
	options := client.Options{Revision: c.revision, OnStray: func(line string) {
		fmt.Fprintf(c.stderr, "mcpkit: the server's stdout has a line that is not a message: %.200q\n", line)
	}}
	if c.verbose {
		options.Stderr = c.stderr
	}
	server, err := client.Connect(ctx, target, options)
	if err != nil {
		return err
	}
	defer server.Close()
	switch {
	case c.resource != "":
		return c.fetch(ctx, server, "resources/read", "resource", map[string]any{"uri": c.resource})
	case c.prompt != "":
		return c.fetch(ctx, server, "prompts/get", c.prompt, map[string]any{"name": c.prompt, "arguments": arguments.object(func(string) bool { return true })})
	case tool != "":
		return c.callTool(ctx, server, tool, arguments)
	}
	return c.list(ctx, server)
}

func (c *callCommand) target(command []string) (client.Target, error) {
	switch {
	case (c.url == "") == (len(command) == 0):
		return client.Target{}, usagef("give the server either as -- COMMAND [ARG]... or as --url URL")
	case c.url == "" && len(c.headers) > 0:
		return client.Target{}, usagef("--header needs --url")
	case c.url == "":
		return client.Target{Command: command[0], Args: command[1:]}, nil
	}
	target := client.Target{URL: c.url, Headers: map[string]string{}}
	for _, header := range c.headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok {
			return target, usagef("write a header as 'NAME: VALUE'")
		}
		value, err := hostconfig.Expand(value) // so that a token need not be on the command line, where other users can read it
		if err != nil {
			return target, usageError{err}
		}
		target.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return target, nil
}

func (c *callCommand) callTool(ctx context.Context, server *client.Client, name string, arguments callArguments) error {
	tools, _ := server.ListAs[client.Tool](ctx, client.Tools) // a server whose list is broken may still take calls
	var names []string
	var schema jsontext.Value
	for _, tool := range tools {
		if names = append(names, tool.Name); tool.Name == name {
			schema = tool.InputSchema
		}
	}
	result, err := server.CallTool(ctx, name, arguments.object(textProperties(schema)), c.showProgress)
	if _, refused := errors.AsType[*client.Error](err); refused && schema == nil && len(names) > 0 {
		return fmt.Errorf("%w. %sIts tools are: %s", err, fault.DidYouMean(name, names), strings.Join(names, ", "))
	} else if err != nil {
		return err
	}
	return c.print(name, result)
}

func (c *callCommand) fetch(ctx context.Context, server *client.Client, method, subject string, params any) error {
	encoded, err := json.Marshal(params, jsonview.Lenient)
	if err != nil {
		return err
	}
	result, err := server.Do(ctx, client.Request{Method: method, Params: encoded, OnProgress: c.showProgress})
	if err != nil {
		return err
	}
	return c.print(subject, result)
}

func (c *callCommand) showProgress(p client.Progress) {
	amount := fmt.Sprintf("%.10g", p.Done)
	if p.Total > 0 {
		amount += fmt.Sprintf("/%.10g", p.Total)
	}
	fmt.Fprintln(c.stderr, strings.TrimSpace("progress "+amount+" "+oneLine(p.Message)))
}
