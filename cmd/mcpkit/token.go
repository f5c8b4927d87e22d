package main

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/rewrite"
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
		Args:  exactlyOne("the caller that the token is for"),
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
	var secret string
	_, err := rewrite.File{Path: c.file, Mode: 0o600}.Update(cmd.Context(), func(data []byte) (edited []byte, err error) {
		switch {
		case c.revoke:
			return tokenfile.Remove(c.file, data, c.token.Name)
		case c.force:
			edited, secret, err = tokenfile.Renew(c.file, data, c.token, cmd.Flags().Changed("read-only"))
		default:
			edited, secret, err = tokenfile.Add(c.file, data, c.token)
		}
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
