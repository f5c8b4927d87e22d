package gateway

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

const (
	separator = "__"
	// maxName leaves a host 8 characters for its own name of the gateway,
	// within the tightest limit, Cursor's 60.
	maxName       = 52
	maxServerName = 24
)

// serverName returns a name that hosts accept and that holds no separator, so
// that a token's glob for one server cannot match another's tools.
func serverName(given string) string {
	words := strings.FieldsFunc(portable(given), func(r rune) bool { return r == '_' })
	name := strings.Join(words, "_")
	if name == "" || len(name) > maxServerName {
		return hashed(name, given, maxServerName)
	}
	return name
}

// publicNames returns server__name for each name, changed only where hosts
// would refuse it. The result does not depend on the order of names.
func publicNames(server string, names []string) map[string]string {
	uses := map[string]int{}
	for _, name := range names {
		uses[portable(name)]++
	}
	public := make(map[string]string, len(names))
	for _, name := range names {
		plain := portable(name)
		public[name] = server + separator + plain
		if len(public[name]) > maxName || plain != name && uses[plain] > 1 {
			public[name] = hashed(public[name], name, maxName)
		}
	}
	return public
}

func portable(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}

// hashed ends name with a digest of original, within limit characters.
func hashed(name, original string, limit int) string {
	sum := sha256.Sum256([]byte(original))
	return fmt.Sprintf("%.*s-%x", limit-len("-00112233"), name, sum[:4])
}
