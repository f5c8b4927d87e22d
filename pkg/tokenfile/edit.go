package tokenfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v4"
)

// secretPrefix lets people and scanners recognise a leaked token.
const secretPrefix = "mcpkit_"

// Add returns the file's data with a new token, and that token's secret.
// Comments survive. name is for errors.
func Add(name string, data []byte, token Token) (edited []byte, secret string, err error) {
	if secret, err = token.issue(); err != nil {
		return nil, "", err
	}
	edited, err = edit(name, data, token.Name, func(tokens []Token, list *yaml.Node) error {
		if slices.ContainsFunc(tokens, token.sharesName) {
			return fmt.Errorf("%s has a token named %s: %w", name, token.Name, fs.ErrExist)
		}
		return appendTo(list, token)
	})
	return edited, secret, err
}

// Renew is like [Add], but the token takes the place of any of its name. So that
// it is never widened unasked, it keeps their list unless it has one, and their
// ReadOnly unless setReadOnly.
func Renew(name string, data []byte, token Token, setReadOnly bool) (edited []byte, secret string, err error) {
	if secret, err = token.issue(); err != nil {
		return nil, "", err
	}
	edited, err = edit(name, data, token.Name, func(tokens []Token, list *yaml.Node) error {
		first := slices.IndexFunc(tokens, token.sharesName)
		if first < 0 {
			return appendTo(list, token)
		}
		entry := list.Content[first]
		err := setValue(entry, "sha256", token.SHA256)
		if token.Tools != nil {
			err = errors.Join(err, setValue(entry, "tools", token.Tools))
		}
		if setReadOnly {
			err = errors.Join(err, setValue(entry, "read_only", token.ReadOnly))
		}
		removeIf(list, func(i int) bool { return i > first && token.sharesName(tokens[i]) })
		return err
	})
	return edited, secret, err
}

// Remove returns the file's data without the tokens of one caller.
func Remove(name string, data []byte, caller string) ([]byte, error) {
	return edit(name, data, caller, func(tokens []Token, list *yaml.Node) error {
		if removeIf(list, func(i int) bool { return tokens[i].Name == caller }); len(list.Content) == len(tokens) {
			return fmt.Errorf("%s has no token named %s", name, caller)
		}
		return nil
	})
}

// issue gives the token a new secret, and checks it.
func (t *Token) issue() (secret string, err error) {
	if t.Tools != nil && len(t.Tools) == 0 {
		return "", fmt.Errorf("the token %s would allow nothing; name a tool", t.Name) // and written, it would have no list
	}
	secret = secretPrefix + rand.Text() + rand.Text()
	t.SHA256 = Hash(secret)
	return secret, t.check()
}

func (t Token) sharesName(other Token) bool { return t.Name == other.Name }

func appendTo(list *yaml.Node, token Token) error {
	entry := new(yaml.Node)
	list.Content = append(list.Content, entry)
	return entry.Encode(token)
}

// edit refuses a change that reaches any token but the caller's.
func edit(name string, data []byte, caller string, change func(tokens []Token, list *yaml.Node) error) ([]byte, error) {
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
	if len(tokens) == 0 {
		if err := setValue(root, "tokens", []Token{}); err != nil {
			return nil, err
		}
	}
	list := valueOf(root, "tokens")
	if list == nil || list.Kind != yaml.SequenceNode {
		return nil, fmt.Errorf("%s does not have its tokens as a plain list; edit it by hand", name)
	}
	if err := change(tokens, list); err != nil {
		return nil, err
	}
	// The library writes a line's comment rightly only after [] or after the key of a block.
	key := root.Content[indexOf(root, "tokens")-1]
	if comment := key.LineComment + list.LineComment; len(list.Content) == 0 {
		key.LineComment, list.LineComment, list.Style = "", comment, yaml.FlowStyle
	} else {
		key.LineComment, list.LineComment, list.Style = comment, "", 0
	}
	mendAliases(root, map[*yaml.Node]bool{})
	edited, err := yaml.Dump(&document, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	if err != nil {
		return nil, err
	}
	after, err := Parse(name, edited)
	if own := (Token{Name: caller}).sharesName; err == nil && !slices.EqualFunc(slices.DeleteFunc(tokens, own), slices.DeleteFunc(after, own), isSame) {
		return nil, fmt.Errorf("%s has another token that takes its settings from %s, and would change too; edit it by hand", name, caller)
	}
	return edited, err
}

func isSame(a, b Token) bool {
	return reflect.DeepEqual(a, b) // a nil list is not an empty one
}
