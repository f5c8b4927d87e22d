package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/rewrite"
	"github.com/mcpkit/mcpkit/pkg/safepath"
	"github.com/mcpkit/mcpkit/pkg/tokenfile"
)

type tokenCommand struct {
	file          string
	token         tokenfile.Token
	force, revoke bool
}

func newTokenCommand() *cobra.Command {
	var c tokenCommand
	cmd := &cobra.Command{
		Use:   "token NAME --file FILE",
		Short: "Add or revoke a bearer token for a server on HTTP",
		Long:  "Add a token to the file that a server's --token-file names, and print it.\nThe file keeps only its hash, so it cannot be shown again.",
		Args:  cobra.ExactArgs(1),
		RunE:  c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.file, "file", "", "the token `FILE`, made if need be")
	flags.StringSliceVar(&c.token.Tools, "tool", nil, "allow only the tools that match this `GLOB` (repeatable)")
	flags.BoolVar(&c.token.ReadOnly, "read-only", false, "allow only tools that change nothing")
	flags.BoolVar(&c.force, "force", false, "replace a token of the same name, keeping the limits that no flag changes")
	flags.BoolVar(&c.revoke, "revoke", false, "remove the token instead")
	_ = cmd.MarkFlagRequired("file") // declared just above
	for _, adding := range []string{"tool", "read-only", "force"} {
		cmd.MarkFlagsMutuallyExclusive("revoke", adding)
	}
	return cmd
}

func (c *tokenCommand) run(cmd *cobra.Command, args []string) error {
	c.token.Name = args[0]
	if cmd.Flags().Changed("tool") && len(c.token.Tools) == 0 {
		return usagef("--tool is blank; name a tool, or leave the flag out to allow all")
	}
	for i, glob := range c.token.Tools {
		c.token.Tools[i] = strings.TrimSpace(glob)
	}
	state, err := safepath.StateDir()
	if err != nil {
		return fmt.Errorf("there is no folder for the backup: %w", err)
	}
	var secret string
	file := rewrite.File{Path: c.file, Mode: 0o600, Backups: filepath.Join(state, "backups"), Read: os.ReadFile}
	_, err = file.Update(func(data []byte) (edited []byte, err error) {
		if c.revoke {
			return tokenfile.Remove(c.file, data, c.token.Name)
		}
		if c.force {
			if data, err = c.takeOver(cmd, data); err != nil {
				return nil, err
			}
		}
		edited, secret, err = tokenfile.Add(c.file, data, c.token)
		if errors.Is(err, fs.ErrExist) {
			err = fmt.Errorf("%s already has a token named %s; replace it with --force", c.file, c.token.Name)
		}
		return edited, err
	})
	if err == nil && !c.revoke {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
	}
	return err
}

// takeOver removes the token of this name, if any, and inherits its limits, so
// that renewing a token never widens it unasked.
func (c *tokenCommand) takeOver(cmd *cobra.Command, data []byte) ([]byte, error) {
	tokens, err := tokenfile.Parse(c.file, data)
	i := slices.IndexFunc(tokens, func(t tokenfile.Token) bool { return t.Name == c.token.Name })
	if i < 0 {
		return data, err
	}
	if !cmd.Flags().Changed("tool") {
		c.token.Tools = tokens[i].Tools
	}
	if !cmd.Flags().Changed("read-only") {
		c.token.ReadOnly = tokens[i].ReadOnly
	}
	return tokenfile.Remove(c.file, data, c.token.Name)
}
