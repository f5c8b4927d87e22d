package hosts

import "strings"

// PlainName describes the names that every host and model API takes.
const PlainName = "1 to 64 letters, digits, _ and -"

// IsPlainName reports whether a name is a [PlainName].
func IsPlainName(name string) bool { return len(name) <= 64 && isMadeOf(name, "_-") }

// ShellWord keeps text one word when the user pastes a command into a shell.
func ShellWord(text string) string {
	if isMadeOf(text, "/._-") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// isMadeOf reports whether there is text, of only ASCII letters, digits and others.
func isMadeOf(text, others string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"+others) == ""
}
