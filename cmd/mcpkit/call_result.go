package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/client"

	"github.com/mcpkit/mcpkit/internal/jsonview"
)

// A callResult is that of a tool, a resource or a prompt.
type callResult struct {
	Kind       string         `json:"resultType"`
	IsError    bool           `json:"isError"`
	Content    []contentBlock `json:"content"`
	Structured jsontext.Value `json:"structuredContent"`
	Contents   []contentBlock `json:"contents"`
	Messages   []struct {
		Role    string       `json:"role"`
		Content contentBlock `json:"content"`
	} `json:"messages"`
}

// A contentBlock is a piece of content, or a resource's contents.
type contentBlock struct {
	Type     string        `json:"type"`
	Text     *string       `json:"text"`
	Data     string        `json:"data"`
	Blob     string        `json:"blob"`
	MIMEType string        `json:"mimeType"`
	URI      string        `json:"uri"`
	Resource *contentBlock `json:"resource"`
}

// print shows a result. subject names the files that it saves.
func (c *callCommand) print(subject string, encoded jsontext.Value) (err error) {
	var result callResult
	malformed := json.Unmarshal(encoded, &result, jsonview.Lenient) != nil
	switch {
	case c.raw:
		err = c.printJSON(encoded)
	case malformed:
		return errors.New("the server's result is malformed; --raw shows it")
	case result.Kind == "input_required":
		return errors.New("the server has a question for the user, which only a host can ask; --raw shows it")
	case len(result.Content) == 0 && result.Structured != nil:
		err = c.printJSON(result.Structured)
	default:
		for _, block := range append(result.Content, result.Contents...) {
			err = errors.Join(err, c.printBlock(subject, block))
		}
		for _, message := range result.Messages {
			fmt.Fprintf(c.stdout, "%s: ", printable(message.Role))
			err = errors.Join(err, c.printBlock(subject, message.Content))
		}
	}
	if err == nil && result.IsError {
		return exitFailed
	}
	return err
}

// printJSON leaves a large value on one line, as indenting can multiply its size.
func (c *callCommand) printJSON(value jsontext.Value) error {
	if len(value) <= 1<<20 {
		return writeJSON(c.stdout, value)
	}
	_, err := fmt.Fprintln(c.stdout, printable(string(value)))
	return err
}

func (c *callCommand) printBlock(subject string, block contentBlock) error {
	var text string
	switch encoded := cmp.Or(block.Data, block.Blob); {
	case block.Resource != nil:
		return c.printBlock(subject, *block.Resource)
	case block.Text != nil:
		text = *block.Text
	case encoded != "":
		data, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return fmt.Errorf("the server's %s is not base64", cmp.Or(block.Type, "resource"))
		}
		path, err := saveNew(c.saveDir, subject, extensionOf(block.MIMEType), data)
		if err != nil {
			return err
		}
		text = fmt.Sprintf("[%s, %d bytes, saved as %s]", cmp.Or(block.MIMEType, "data"), len(data), path)
	default:
		text = "[" + strings.TrimSpace(block.Type+" "+block.URI) + "]"
	}
	if isTerminal(c.stdout) {
		text = printable(text)
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	_, err := io.WriteString(c.stdout, text)
	return err
}

// extensionOf knows only media, so a server cannot have a program saved as one.
func extensionOf(mimeType string) string {
	switch mimeType {
	case "image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/tiff", "audio/wav", "audio/ogg", "audio/flac", "application/pdf":
		return "." + filepath.Base(mimeType)
	case "image/svg+xml":
		return ".svg"
	case "audio/mpeg":
		return ".mp3"
	}
	return ".bin"
}

// saveNew writes data under the first name SUBJECT-N that is free.
func saveNew(dir, subject, extension string, data []byte) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	subject = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, subject)
	for n := 1; ; n++ {
		path := filepath.Join(dir, fmt.Sprintf("%.60s-%d%s", subject, n, extension))
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = file.Write(data)
		return path, errors.Join(err, file.Close())
	}
}

// list shows all that the server offers.
func (c *callCommand) list(ctx context.Context, server *client.Client) error {
	lists := []client.List{client.Tools, client.Resources, client.Templates, client.Prompts}
	all := map[client.List][]jsontext.Value{}
	for _, list := range lists {
		var err error
		if all[list], err = server.List(ctx, list); err != nil {
			return err
		}
	}
	if c.raw {
		return writeJSON(c.stdout, all)
	}
	var rows [][]string
	for _, list := range lists {
		for _, definition := range all[list] {
			rows = append(rows, offerRow(list, definition))
		}
	}
	writeLine(c.stdout, "%s %s, protocol %s", server.Server.Name, server.Server.Version, server.Server.Revision)
	writeTable(c.stdout, "\nKIND\tNAME\tDESCRIPTION", rows)
	return nil
}

// offerRow names a tool or prompt with its arguments, the optional ones in brackets.
func offerRow(list client.List, definition jsontext.Value) []string {
	type argument struct {
		Name     string `json:"name"`
		Required bool   `json:"required"`
	}
	var offer struct {
		Name        string     `json:"name"`
		URI         string     `json:"uri"`
		Template    string     `json:"uriTemplate"`
		Description string     `json:"description"`
		Arguments   []argument `json:"arguments"`
		Schema      struct {
			Properties jsontext.Value `json:"properties"`
			Required   []string       `json:"required"`
		} `json:"inputSchema"`
	}
	_ = json.Unmarshal(definition, &offer, jsonview.Lenient) // show what there is
	for _, property := range membersOf(offer.Schema.Properties) {
		offer.Arguments = append(offer.Arguments, argument{property.key, slices.Contains(offer.Schema.Required, property.key)})
	}
	usage := []string{cmp.Or(offer.URI, offer.Template, offer.Name)}
	for _, a := range offer.Arguments {
		if a.Required {
			usage = append(usage, a.Name+"=")
		} else {
			usage = append(usage, "["+a.Name+"=]")
		}
	}
	kind := strings.TrimSuffix(strings.TrimSuffix(string(list), "Templates"), "s")
	return []string{kind, strings.Join(usage, " "), firstSentence(offer.Description)}
}
