package safepath

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"sync"

	"golang.org/x/sys/unix"
)

// The offsets of the fields of a linux_dirent64.
const direntLength, direntType, direntName = 16, 18, 19

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func (h handle) scan(visit func(Entry)) error {
	buffer := direntBuffers.Get().(*[32 << 10]byte)
	defer direntBuffers.Put(buffer)
	for {
		n, err := retry(func() (int, error) { return unix.Getdents(int(h), buffer[:]) })
		if err != nil || n == 0 {
			return err
		}
		for records := buffer[:n]; len(records) > 0; {
			length := binary.NativeEndian.Uint16(records[direntLength:])
			name := records[direntName:length]
			if name := string(name[:bytes.IndexByte(name, 0)]); name != "." && name != ".." {
				visit(Entry{Name: name, Type: h.typeOf(name, records[direntType])})
			}
			records = records[length:]
		}
	}
}

func (h handle) typeOf(name string, kind byte) fs.FileMode {
	if kind == unix.DT_UNKNOWN { // some file systems do not say
		var stat unix.Stat_t
		if h.lstat(name, &stat) == nil {
			kind = byte(stat.Mode & unix.S_IFMT >> 12)
		}
	}
	switch kind {
	case unix.DT_REG:
		return 0
	case unix.DT_DIR:
		return fs.ModeDir
	case unix.DT_LNK:
		return fs.ModeSymlink
	}
	return fs.ModeIrregular
}
