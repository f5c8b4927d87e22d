package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"time"
)

// memberTime is fixed, so that an archive depends only on its contents.
var memberTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// A member is one file in an archive.
type member struct {
	name       string
	data       []byte
	executable bool
}

func (m member) mode() fs.FileMode {
	if m.executable {
		return 0o755
	}
	return 0o644
}

func zipOf(folder string, members []member) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: folder + m.name, Method: zip.Deflate, Modified: memberTime}
		header.SetMode(m.mode())
		file, err := archive.CreateHeader(header)
		if err == nil {
			_, err = file.Write(m.data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

func tarballOf(folder string, members []member) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for _, m := range members {
		err := archive.WriteHeader(&tar.Header{Name: folder + m.name, Mode: int64(m.mode()), Size: int64(len(m.data)), ModTime: memberTime})
		if err == nil {
			_, err = archive.Write(m.data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressed.Close())
	return out.Bytes(), err
}
