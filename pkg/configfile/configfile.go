// Package configfile reads the YAML files that an operator writes, and follows
// edits to them.
package configfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

const maxFileBytes = 16 << 20

// Load decodes the file at path into v, as [Decode] does.
func Load(path string, v any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return err
	}
	if len(data) > maxFileBytes {
		return fmt.Errorf("%s is over the limit of %d MiB", path, maxFileBytes>>20)
	}
	return Decode(path, data, v)
}

// Decode decodes one YAML document into v. An unknown or repeated key is an
// error, and an empty file leaves v unchanged. An error is one line that
// starts with name and gives the line at fault.
func Decode(name string, data []byte, v any) error {
	loader, err := yaml.NewLoader(bytes.NewReader(data), yaml.WithKnownFields())
	if err != nil {
		return err
	}
	if err := loader.Load(v); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return explain(name, data, err)
	}
	for {
		var next any
		if err := loader.Load(&next); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || next != nil {
			return fmt.Errorf("%s holds more than one YAML document; remove the --- between them", name)
		}
	}
}

// explain rewords the library's first complaint without Go's type names.
func explain(name string, data []byte, err error) error {
	problem, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fmt.Errorf("%s: %s", name, strings.Join(strings.Fields(err.Error()), " "))
	}
	message := regexp.MustCompile(`^field (.*) not found in type .*`).ReplaceAllString(problem.Message, `unknown key "$1"`)
	message = regexp.MustCompile(`^cannot construct !!(\w+)(.*) into .*`).ReplaceAllString(message, "a value of the wrong type ($1$2)")
	if problem.Mark.Line == 0 {
		return fmt.Errorf("%s: %s", name, message)
	}
	return fmt.Errorf("%s, line %d: %s", name, problem.Mark.Line, message+pasteMistake(data, problem.Mark.Line))
}

// pasteMistake names what is hard to see on or just before a line that failed.
func pasteMistake(data []byte, line int) string {
	lines := strings.Split(string(data), "\n")
	near := strings.Join(lines[min(max(0, line-5), len(lines)):min(line, len(lines))], "\n")
	switch {
	case strings.Contains(near, "```"):
		return "; remove the ``` lines around the pasted text"
	case strings.Contains(near, "\u00a0"):
		return "; replace the no-break space on or above that line with a plain one"
	case strings.Contains("\n"+near, "\n\t"):
		return "; indent with spaces, not tabs"
	}
	return ""
}
