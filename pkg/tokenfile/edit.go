package tokenfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"go.yaml.in/yaml/v4"
)

// secretPrefix lets people and scanners recognise a leaked token.
const secretPrefix = "mcpkit_"

// Add returns the file's data with a new token, and that token's secret.
// Comments survive. name is for errors.
func Add(name string, data []byte, token Token) (edited []byte, secret string, err error) {
	if token.Tools != nil && len(token.Tools) == 0 {
		return nil, "", fmt.Errorf("the token %s would allow nothing; name a tool", token.Name) // and written, it would have no list
	}
	secret = secretPrefix + rand.Text() + rand.Text()
	token.SHA256 = Hash(secret)
	if err := token.check(); err != nil {
		return nil, "", err
	}
	edited, err = edit(name, data, func(tokens []Token, list *yaml.Node) error {
		if slices.ContainsFunc(tokens, func(t Token) bool { return t.Name == token.Name }) {
			return fmt.Errorf("%s has a token named %s: %w", name, token.Name, fs.ErrExist)
		}
		entry := new(yaml.Node)
		list.Content = append(list.Content, entry)
		return entry.Encode(token)
	})
	return edited, secret, err
}

// Remove returns the file's data without the tokens of one caller.
func Remove(name string, data []byte, caller string) ([]byte, error) {
	return edit(name, data, func(tokens []Token, list *yaml.Node) error {
		for i, token := range slices.Backward(tokens) {
			if token.Name == caller {
				list.Content = slices.Delete(list.Content, i, i+1)
			}
		}
		if len(list.Content) == len(tokens) {
			return fmt.Errorf("%s has no token named %s", name, caller)
		}
		return nil
	})
}

func edit(name string, data []byte, change func(tokens []Token, list *yaml.Node) error) ([]byte, error) {
	tokens, err := Parse(name, data)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if yaml.Unmarshal(data, &document) != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		// Parse accepted it, so it is blank or all comments.
		document = yaml.Node{}
		if err := yaml.Unmarshal(fmt.Appendf(slices.Clone(data), "\nversion: %d\n", Version), &document); err != nil || len(document.Content) == 0 {
			return nil, errors.Join(fmt.Errorf("%s holds no settings; empty it", name), err)
		}
	}
	root := document.Content[0]
	list := valueOf(root, "tokens")
	if list == nil {
		list = new(yaml.Node)
		root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "tokens"}, list)
	}
	list.Kind, list.Tag, list.Value, list.Style = yaml.SequenceNode, "", "", 0
	if err := change(tokens, list); err != nil {
		return nil, err
	}
	edited, err := yaml.Dump(&document, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	if err == nil {
		_, err = Parse(name, edited)
	}
	return edited, err
}
