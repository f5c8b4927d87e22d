package search

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// A filter has from 2^6 to 2^hashBits bits.
	hashBits = 18
	// maxDensity is the percentage of a filter's bits that may be set.
	maxDensity = 55
	// runBytes is the length of a hashed run. With three, any large file holds all
	// the runs of most words.
	runBytes = 4
)

// A filter has a bit set for each run of four bytes in a file, in lower case.
// It can tell that a file lacks a literal. An empty one says so of all.
type filter []uint64

// hashOf takes a run. Setting one bit in each folds the
// case of letters, and merges some signs.
func hashOf(window uint32) uint32 {
	return (window | 0x20202020) * 0x9e3779b1 >> (32 - hashBits)
}

// A filterBuilder has a byte for each bit, which is faster to set.
type filterBuilder [1 << hashBits]byte

func (b *filterBuilder) build(content []byte) filter {
	size := min(max(1<<bits.Len(uint(2*len(content))), 64), len(b))
	clear(b[:size])
	window, mask := uint32(0), uint32(size-1)
	for _, c := range content {
		window = window<<8 | uint32(c)
		b[hashOf(window)&mask%(1<<hashBits)] = 1
	}
	f := make(filter, size/64)
	for i := range size / 8 {
		// The product gathers the low bits of eight bytes in its top byte.
		f[i/8] |= binary.LittleEndian.Uint64(b[i*8:]) * 0x0102040810204080 >> 56 << (i % 8 * 8)
	}
	// Laying one half over the other halves the size, and keeps each bit findable.
	for half := len(f) / 2; half > 0; half /= 2 {
		set := 0
		for i := range half {
			set += bits.OnesCount64(f[i] | f[half+i])
		}
		if set*100 > half*64*maxDensity {
			break
		}
		for i := range half {
			f[i] |= f[half+i]
		}
		f = f[:half]
	}
	return slices.Clone(f)
}

// A probe is the hashes of a query's literals: for each choice, for each literal.
type probe [][][]uint32

func newProbe(needs []choice) (p probe) {
	for _, c := range needs {
		var literals [][]uint32
		for _, l := range c {
			var hashes []uint32
			window := uint32(0)
			for i := range len(l.text) {
				if window = window<<8 | uint32(l.text[i]); i >= runBytes-1 {
					hashes = append(hashes, hashOf(window))
				}
			}
			literals = append(literals, hashes)
		}
		if !slices.ContainsFunc(literals, func(hashes []uint32) bool { return hashes == nil }) {
			p = append(p, literals)
		}
	}
	return p
}

func (f filter) mayMatch(p probe) bool {
	for _, literals := range p {
		if !slices.ContainsFunc(literals, f.hasAll) {
			return false
		}
	}
	return true
}

func (f filter) hasAll(hashes []uint32) bool {
	for _, h := range hashes {
		if len(f) == 0 || f[int(h/64)&(len(f)-1)]&(1<<(h%64)) == 0 {
			return false
		}
	}
	return true
}
