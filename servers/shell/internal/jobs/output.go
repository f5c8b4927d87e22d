package jobs

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A buffer keeps the first and last bytes written since it was last taken.
type buffer struct {
	// keep is how many bytes of each end are held.
	keep int

	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total += int64(len(p))
	room := min(b.keep-len(b.head), len(p))
	b.head = append(b.head, p[:room]...)
	rest := p[max(room, len(p)-b.keep):]
	if len(b.tail)+len(rest) > 2*b.keep || len(rest) == b.keep {
		b.tail = b.tail[:copy(b.tail, b.tail[max(0, len(b.tail)+len(rest)-b.keep):])]
	}
	b.tail = append(b.tail, rest...)
	return len(p), nil
}

func (b *buffer) size() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total
}

// take empties the buffer into about limit bytes of text, and reports whether
// they were UTF-8. Unless final, half a character waits for its other half.
func (b *buffer) take(limit int, final bool) (text string, valid bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	kept, total := append(b.head, b.tail...), b.total //nolint:gocritic // head is dropped below
	b.head, b.tail, b.total = nil, nil, 0
	if whole := wholeCharacters(kept); !final && len(whole) < len(kept) {
		b.head = slices.Clone(kept[len(whole):])
		b.total = int64(len(b.head))
		kept, total = whole, total-b.total
	}
	for shown := min(limit, b.keep); ; shown /= 2 {
		raw := kept
		if total > int64(shown) {
			head, tail := ends(kept, shown/2)
			raw = fmt.Appendf(nil, "%s\n[%d bytes left out]\n%s", bytes.TrimSuffix(head, []byte("\n")), total-int64(len(head)+len(tail)), tail)
		}
		// A replacement is longer than the byte that it stands for.
		if text = strings.ToValidUTF8(string(raw), "\uFFFD"); len(text) <= max(len(raw), limit) {
			return text, utf8.Valid(raw)
		}
	}
}

// ends returns up to n bytes from each end, cut between lines where that costs
// little and otherwise between characters.
func ends(data []byte, n int) (head, tail []byte) {
	head, tail = wholeCharacters(data[:n]), data[len(data)-n:]
	if i := bytes.LastIndexByte(head, '\n'); i > n*3/4 {
		head = head[:i+1]
	}
	if i := bytes.IndexByte(tail, '\n'); i >= 0 && i < n/4 {
		return head, tail[i+1:]
	}
	for i := 1; i < utf8.UTFMax && len(tail) > 0 && !utf8.RuneStart(tail[0]); i++ {
		tail = tail[1:]
	}
	return head, tail
}

// wholeCharacters drops a last character that is cut short.
func wholeCharacters(data []byte) []byte {
	for i := len(data) - 1; i >= 0 && i > len(data)-utf8.UTFMax; i-- {
		if utf8.RuneStart(data[i]) && !utf8.FullRune(data[i:]) {
			return data[:i]
		}
	}
	return data
}
