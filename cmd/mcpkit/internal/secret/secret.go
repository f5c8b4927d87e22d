// Package secret keeps the keys in a host's config out of what is printed about
// it. Tell a [Masker] what an entry holds, then pass all output through it.
package secret

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpkit/mcpkit/cmd/mcpkit/internal/hostconfig"
)

// Hidden stands in for a secret.
const Hidden = "***"

const (
	// minNamed is the shortest value that is hidden because of its name, and
	// minUnnamed for any other reason. Shorter ones occur in any text.
	minNamed, minUnnamed = 3, 6
	// minURLSegment is the shortest part of a URL's path that may be a key.
	minURLSegment = 16
)

// A Masker hides the values that it was told of. The zero value hides none.
type Masker struct {
	values   []string
	replacer *strings.Replacer
}

// Mask returns text with each secret replaced.
func (m *Masker) Mask(text string) string {
	if !slices.ContainsFunc(m.values, func(value string) bool { return strings.Contains(text, value) }) {
		return text // which is far quicker to find out
	}
	if m.replacer == nil {
		slices.SortFunc(m.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
		var pairs []string
		for _, value := range m.values {
			pairs = append(pairs, value, Hidden)
		}
		m.replacer = strings.NewReplacer(pairs...)
	}
	return m.replacer.Replace(text)
}

// Holds reports whether text is part of a secret.
func (m *Masker) Holds(text string) bool {
	return slices.ContainsFunc(m.values, func(value string) bool { return strings.Contains(value, text) })
}

// Add hides values, also where they are quoted, encoded, or split into lines or words.
func (m *Masker) Add(values ...string) {
	for _, value := range values {
		if len(value) < minNamed {
			continue
		}
		quoted := strconv.Quote(value)
		m.values, m.replacer = append(m.values, value, quoted[1:len(quoted)-1], url.QueryEscape(value)), nil
		for word := range strings.FieldsSeq(value) {
			if word != value && len(word) >= minUnnamed && !isScheme(word) {
				m.values = append(m.values, word)
			}
		}
	}
}

// AddEnviron hides the secrets among a process's variables. Short values are
// settings, as in KEYTIMEOUT=100.
func (m *Masker) AddEnviron(environ []string) {
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= minUnnamed {
			m.addNamed(name, value)
		}
	}
}

// addNamed hides a value if its name is a secret's, and the credentials in it
// if it is a URL.
func (m *Masker) addNamed(name, value string) {
	if isSecretName(name) {
		m.Add(value)
	}
	m.addURL(value)
}

// AddEntry hides all in an entry that is not plainly harmless, since a secret
// can have any name.
func (m *Masker) AddEntry(entry hostconfig.Entry) {
	for _, table := range []map[string]string{entry.Env, entry.Headers} {
		for name, value := range table {
			if m.addNamed(name, value); len(value) >= minUnnamed && !isPath(value) {
				m.Add(value)
			}
		}
	}
	m.addURL(entry.URL)
	words := strings.Fields(entry.Command)
	for first := true; len(words) > 0 && (first || strings.ContainsAny(words[0], `/\`) && !strings.ContainsAny(words[0], "=:")); first = false {
		words = words[1:] // the program, whose path may have spaces
	}
	m.addArgs(words)
	m.addArgs(entry.Args)
}

func (m *Masker) addArgs(args []string) {
	flag := ""
	for _, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		// A key may start with a hyphen, but is longer than a short flag.
		isKey := isSecretName(flag) && len(arg) >= minUnnamed && !strings.HasPrefix(arg, "--")
		if isKey || !strings.HasPrefix(arg, "-") {
			m.addNamed(flag, arg)
			flag = ""
		} else if flag = arg; joined {
			flag = ""
		}
		if joined && !strings.ContainsAny(name, "/ ") {
			m.addNamed(name, value)
		}
		m.addParts(arg)
	}
}

// addParts looks inside an argument, which may be a header, JSON, a connection
// string or a script for a shell.
func (m *Masker) addParts(arg string) {
	if isPath(arg) && !strings.Contains(arg, " -") {
		return
	}
	name := ""
	for word := range strings.FieldsFuncSeq(arg, func(r rune) bool { return strings.ContainsRune(" \t\n\"'{}", r) }) {
		m.addURL(word)
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune("=:;,&", r) }) {
			isNamed := (isSecretName(name) || strings.EqualFold(name, "pwd")) && !strings.ContainsAny(name, "/.") && !isScheme(part)
			if isNamed || looksRandom(part) && !strings.Contains(word, "://") {
				m.Add(part)
			}
			if !isScheme(part) {
				name = part
			}
		}
	}
}

// addURL reads by hand, since a password often keeps a URL from parsing.
func (m *Masker) addURL(address string) {
	_, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		return
	}
	add := func(value string) {
		m.Add(value)
		if plain, err := url.QueryUnescape(value); err == nil {
			m.Add(plain)
		}
	}
	if login, _, found := strings.CutLast(rest, "@"); found {
		user, password, _ := strings.Cut(login, ":")
		add(cmp.Or(password, user))
	}
	place, query, _ := strings.Cut(rest, "?")
	for _, segment := range strings.Split(place, "/")[1:] {
		if len(segment) >= minURLSegment {
			add(segment)
		}
	}
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); isSecretName(name) || len(value) >= minUnnamed {
			add(value)
		}
	}
}

func isSecretName(name string) bool {
	name = strings.ToLower(name)
	holds := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	if strings.HasSuffix(name, "file") || strings.HasSuffix(name, "path") || strings.HasSuffix(name, "dir") || holds("no-auth", "author_", "sock") {
		return false
	}
	return name == "-p" || name == "-k" || strings.HasSuffix(name, "_pwd") || strings.HasSuffix(name, "_pat") ||
		holds("key", "token", "secret", "pass", "auth", "credential", "cookie", "bearer", "dsn")
}

// isScheme is true of the word that stands before the secret in an Authorization header.
func isScheme(word string) bool { return word == "Bearer" || word == "Basic" }

func isPath(value string) bool {
	isDrive := len(value) > 2 && value[1] == ':' && !strings.Contains(value[2:], ":")
	return isDrive || strings.HasPrefix(value, "${") || strings.IndexAny(value, `/\~.`) == 0 && !strings.ContainsAny(value, "+=")
}

// IsFileName reports whether a word ends as the files do that servers are given.
func IsFileName(word string) bool {
	return slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".ts", ".jar", ".db", ".sqlite"}, path.Ext(word))
}

// looksRandom is true of a word that mixes letters and digits, unless it is a
// flag, a path, a file's name, a package with its version or a number with its unit.
func looksRandom(value string) bool {
	const digits = "0123456789"
	return len(value) >= minUnnamed && !isPath(value) && !IsFileName(value) && value[0] != '-' && !strings.Contains(value, "@") &&
		strings.ContainsAny(value, digits) && strings.ToLower(value) != strings.ToUpper(value) &&
		!slices.Contains([]string{"KiB", "MiB", "GiB", "KB", "MB", "GB", "ms", "s"}, strings.TrimLeft(value, digits))
}
