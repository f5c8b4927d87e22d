package jobs

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestEveryByteIsShownOrCounted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var whole strings.Builder
		for range random.IntN(400) {
			whole.WriteString([]string{"a", "é", "語", "🙂"}[random.IntN(4)])
		}
		b, text := buffer{keep: 200}, whole.String()
		for rest := text; rest != ""; {
			n := min(len(rest), 1+random.IntN(300))
			_, _ = b.Write([]byte(rest[:n]))
			rest = rest[n:]
		}
		got, valid := b.take(100+random.IntN(100), true)
		parts, skipped := append(strings.Split(got, "\n"), "", ""), 0
		_, _ = fmt.Sscanf(parts[1], "[%d", &skipped)
		if !valid || !utf8.ValidString(got) || !strings.HasPrefix(text, parts[0]) || text[len(parts[0])+skipped:] != parts[2] {
			t.Fatalf("%q became %q", text, got)
		}
	}
}

func TestHalfACharacterWaits(t *testing.T) {
	b := buffer{keep: 200}
	_, _ = b.Write([]byte("a語"[:2]))
	first, _ := b.take(100, false)
	_, _ = b.Write([]byte("a語"[2:]))
	if second, _ := b.take(100, false); first != "a" || second != "語" {
		t.Errorf("got %q, then %q", first, second)
	}
}
