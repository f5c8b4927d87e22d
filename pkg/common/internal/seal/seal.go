// Package seal signs state that a client carries between two requests.
package seal

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"sync"
	"time"
)

const (
	expiryBytes = 8
	headerBytes = sha256.Size + expiryBytes
)

// A Sealer issues tokens that only it can open, each once.
type Sealer struct {
	key      func() string
	lifetime time.Duration

	mu    sync.Mutex
	spent map[string]bool
}

// New returns a sealer with a fresh key, whose tokens expire after lifetime.
func New(lifetime time.Duration) *Sealer {
	return &Sealer{key: sync.OnceValue(rand.Text), lifetime: lifetime, spent: map[string]bool{}}
}

// Seal returns a token that holds payload, readable by anyone, and is valid
// only with the same binding.
func (s *Sealer) Seal(binding, payload []byte) string {
	body := binary.BigEndian.AppendUint64(nil, uint64(time.Now().Add(s.lifetime).UnixNano()))
	body = append(body, payload...)
	return base64.RawURLEncoding.EncodeToString(append(s.sign(binding, body), body...))
}

// Open returns the payload of a token that is genuine, unexpired and unused.
func (s *Sealer) Open(binding []byte, token string) (payload []byte, ok bool) {
	sealed, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || len(sealed) < headerBytes {
		return nil, false
	}
	signature, body := sealed[:sha256.Size], sealed[sha256.Size:]
	left := time.Until(time.Unix(0, int64(binary.BigEndian.Uint64(body))))
	if !hmac.Equal(signature, s.sign(binding, body)) || left <= 0 || !s.spend(string(signature), left) {
		return nil, false
	}
	return body[expiryBytes:], true
}

func (s *Sealer) spend(signature string, left time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spent[signature] {
		return false
	}
	s.spent[signature] = true
	time.AfterFunc(left, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.spent, signature)
	})
	return true
}

func (s *Sealer) sign(binding, body []byte) []byte {
	mac := hmac.New(sha256.New, []byte(s.key()))
	digest := sha256.Sum256(binding)
	mac.Write(digest[:])
	mac.Write(body)
	return mac.Sum(nil)
}
