// Package tokenfile reads and edits the file of bearer tokens that a server on
// HTTP checks. The file holds only their hashes.
package tokenfile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/mcpkit/mcpkit/pkg/configfile"
)

// Version is the format that this release writes, and the newest that it reads.
const Version = 1

const maxNameBytes = 64

// A Token says who a bearer is and what they may use.
type Token struct {
	// Name is the caller. Tokens with one name share jobs and undo history.
	Name   string `yaml:"name"`
	SHA256 string `yaml:"sha256"`
	// Tools, unless nil, are globs for the only tools, prompts and resources
	// that the bearer may use.
	Tools    []string `yaml:"tools,omitempty,flow"`
	ReadOnly bool     `yaml:"read_only,omitempty"`
}

// Allows reports whether the token's list, if it has one, has this name.
func (t Token) Allows(name string) bool {
	return t.Tools == nil || slices.ContainsFunc(t.Tools, func(glob string) bool {
		matched, _ := path.Match(glob, name) // Parse has checked the glob
		return matched
	})
}

// Hash returns what the file holds for a bearer's secret. Secrets are random
// and long, so a fast hash with no salt is enough.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Parse returns the tokens in a file's data. name is for errors.
func Parse(name string, data []byte) ([]Token, error) {
	// The second form shows lines, and tells an absent list from a blank one.
	var loose struct {
		Version int                  `yaml:"version"`
		Tokens  []yaml.Node          `yaml:"tokens"`
		Others  map[string]yaml.Node `yaml:",inline"`
	}
	if err := configfile.Decode(name, data, &loose); err != nil {
		return nil, err
	}
	if loose.Version > Version {
		return nil, fmt.Errorf("%s has format version %d, and this release reads up to %d; upgrade it", name, loose.Version, Version)
	}
	var file struct {
		Version int     `yaml:"version"`
		Tokens  []Token `yaml:"tokens"`
	}
	if err := configfile.Decode(name, data, &file); err != nil {
		return nil, err
	}
	if len(file.Tokens) != len(loose.Tokens) {
		return nil, fmt.Errorf("%s has a blank entry under tokens; remove it", name)
	}
	seen := map[string]bool{}
	for i := range file.Tokens {
		token, node := &file.Tokens[i], &loose.Tokens[i]
		token.SHA256 = strings.ToLower(token.SHA256)
		if token.Tools == nil && valueOf(node, "tools") != nil {
			token.Tools = []string{} // a list with every line removed allows nothing
		}
		err := token.check()
		if flag := valueOf(node, "read_only"); flag != nil && flag.ShortTag() == "!!null" {
			err = errors.New("read_only is blank; write true or false")
		}
		if seen[token.SHA256] {
			err = errors.New("an earlier token has the same sha256")
		}
		seen[token.SHA256] = true
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, node.Line, err)
		}
	}
	return file.Tokens, nil
}

func (t Token) check() error {
	if t.Name == "" || len(t.Name) > maxNameBytes || strings.ContainsFunc(t.Name, outsideName) {
		return fmt.Errorf("the name %q is not 1 to %d letters, digits and . _ - @", t.Name, maxNameBytes)
	}
	if t.Name == LocalCaller || t.Name == AnonymousCaller {
		return fmt.Errorf("the name %q is kept for callers without a token", t.Name)
	}
	if sum, err := hex.DecodeString(t.SHA256); err != nil || len(sum) != sha256.Size {
		return errors.New("sha256 is not 64 hex digits; add tokens with mcpkit token")
	}
	for _, glob := range t.Tools {
		if _, err := path.Match(glob, ""); err != nil || glob == "" {
			return fmt.Errorf("%q in tools is not a name or a glob", glob)
		}
	}
	return nil
}

// The names of callers without a token, on stdio and under --no-auth.
const (
	LocalCaller     = "local"
	AnonymousCaller = "anonymous"
)

func outsideName(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("._-@", r)
}
