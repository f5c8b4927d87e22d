package tokenfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// valueOf returns the value of a key in a mapping, or nil.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	if i := indexOf(mapping, key); i >= 0 {
		return mapping.Content[i]
	}
	return nil
}

// indexOf returns where a mapping has the value of a key, or -1.
func indexOf(mapping *yaml.Node, key string) int {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i + 1
		}
	}
	return -1
}

// setValue adds or replaces a value in a mapping, and keeps its comments.
func setValue(mapping *yaml.Node, key string, value any) error {
	node := new(yaml.Node)
	err := node.Encode(value)
	if node.Kind == yaml.SequenceNode {
		node.Style = yaml.FlowStyle
	}
	if i := indexOf(mapping, key); i >= 0 {
		old := mapping.Content[i]
		node.HeadComment, node.LineComment, node.FootComment = old.HeadComment, old.LineComment, old.FootComment
		mapping.Content[i] = node
	} else {
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, node)
	}
	return err
}

// removeIf removes entries from a list. Each takes along the comment just above
// it, unless that holds a token which was commented out. Other lines of comment stay.
func removeIf(list *yaml.Node, goes func(index int) bool) {
	var kept []*yaml.Node
	var comments []string
	joined := func() string {
		defer func() { comments = nil }()
		return strings.Join(slices.DeleteFunc(comments, func(c string) bool { return c == "" }), "\n\n")
	}
	for i, entry := range list.Content {
		if !goes(i) {
			comments = append(comments, entry.HeadComment)
			entry.HeadComment, kept = joined(), append(kept, entry)
			continue
		}
		above := strings.Split(entry.HeadComment, "\n\n")
		if last := len(above) - 1; !strings.Contains(above[last], "sha256") {
			above = above[:last]
		}
		comments = append(comments, above...)
		for _, node := range append(entry.Content, entry) {
			comments = append(comments, node.FootComment)
		}
	}
	comments = append(comments, list.FootComment)
	list.Content, list.FootComment = kept, joined()
}

// mendAliases gives a shared value whose definition was removed to its first alias.
func mendAliases(node *yaml.Node, defined map[*yaml.Node]bool) {
	for i, child := range node.Content {
		if child.Alias != nil && !defined[child.Alias] {
			node.Content[i] = child.Alias
		}
		defined[node.Content[i]] = true
		mendAliases(node.Content[i], defined)
	}
}
