package safepath

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
)

var digestBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// DigestOf returns the [Path.Digest] of a file with this content: its SHA-256 in hex.
func DigestOf(ctx context.Context, content io.Reader) (digest string, err error) {
	buffer := digestBuffers.Get().(*[64 << 10]byte)
	defer digestBuffers.Put(buffer)
	hash := sha256.New()
	err = copyAll(ctx, hash, content, buffer[:])
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Digest identifies a file's content, a link's target, or all the names and
// contents inside a folder.
func (p Path) Digest(ctx context.Context) (digest string, err error) {
	err = p.at(Read, func(s spot) error {
		digest, err = s.digest(ctx)
		return err
	})
	return digest, err
}

// DigestPrivate returns the digest of what [Path.Stash] put at a private path.
func DigestPrivate(ctx context.Context, path string) (digest string, err error) {
	err = atPrivate(path, func(s spot) error {
		digest, err = s.digest(ctx)
		return err
	})
	return digest, err
}

func (s spot) digest(ctx context.Context) (string, error) {
	info, err := s.dir.Lstat(s.name)
	switch {
	case err != nil:
		return "", err
	case isLink(info):
		target, err := s.dir.Readlink(s.name)
		return fmt.Sprintf("link %q", target), err
	case info.IsDir():
		var entries strings.Builder
		err := s.each(func(child spot, e Entry) error {
			digest, err := child.digest(ctx)
			fmt.Fprintf(&entries, "%s\x00%s\x00", e.Name, digest)
			return err
		})
		return fmt.Sprintf("folder %x", sha256.Sum256([]byte(entries.String()))), err
	case !isRegular(info):
		return "special", nil
	}
	file, _, err := openIn(s.dir, s.name, os.O_RDONLY, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return DigestOf(ctx, file)
}
