package cache

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func text(body []byte) (string, error) { return string(body), nil }

func entryOf(body string) *Entry[string] {
	return &Entry[string]{NewRecord([]byte(body), time.Now(), time.Hour), body}
}

func TestOneCallersCancelDoesNotFailTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, fetches := NewStore(NewDisk(""), text), 0
		get := func(ctx context.Context) Result[string] {
			return store.Get(ctx, "key", func(ctx context.Context, _ *Entry[string]) (*Entry[string], error) {
				fetches++
				time.Sleep(time.Minute)
				return entryOf("sun"), ctx.Err()
			})
		}
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		first := make(chan Result[string], 1)
		go func() { first <- get(impatient) }()
		synctest.Wait()
		if second := get(t.Context()); second.Err != nil || second.Entry.Value != "sun" || fetches != 1 {
			t.Errorf("the second caller got %+v after %d fetches", second, fetches)
		}
		if err := (<-first).Err; !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the first caller got %v", err)
		}
	})
}

func TestAPanicInAFetchIsAnError(t *testing.T) {
	store := NewStore(NewDisk(""), text)
	if r := store.Get(t.Context(), "key", func(context.Context, *Entry[string]) (*Entry[string], error) { panic("bug") }); r.Err == nil {
		t.Errorf("got %+v", r)
	}
	if r := store.Get(t.Context(), "key", func(context.Context, *Entry[string]) (*Entry[string], error) { return entryOf("sun"), nil }); r.Err != nil {
		t.Errorf("the next fetch got %v", r.Err)
	}
}

func TestMemoryAndDiskAreBounded(t *testing.T) {
	dir := t.TempDir()
	old := time.Now().Add(-maxFileAge - time.Hour)
	foreign, abandoned := filepath.Join(dir, "notes.weather"), filepath.Join(dir, fileName("old")+".123")
	for _, path := range []string{foreign, abandoned} {
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, old, old)); err != nil {
			t.Fatal(err)
		}
	}
	const size = 1 << 20
	disk, body := NewDisk(dir), string(make([]byte, size))
	store := NewStore(disk, text)
	for i := range DiskBytes/size + 20 {
		store.Get(t.Context(), fmt.Sprint(i), func(context.Context, *Entry[string]) (*Entry[string], error) { return entryOf(body), nil })
		disk.Flush()
	}
	if held := store.memory.Len(); held == 0 || held*size > memoryBytes {
		t.Errorf("memory holds %d MiB", held)
	}
	if files, err := os.ReadDir(dir); err != nil || len(files)*size > DiskBytes {
		t.Errorf("the folder holds %d MiB (%v)", len(files), err)
	}
	_, hasOldest := disk.read("0")
	_, hasNewest := disk.read(fmt.Sprint(DiskBytes/size + 19))
	_, foreignErr := os.Stat(foreign)
	_, abandonedErr := os.Stat(abandoned)
	if hasOldest || !hasNewest || foreignErr != nil || abandonedErr == nil {
		t.Errorf("kept the oldest %v, the newest %v; another's file: %v; an abandoned one: %v", hasOldest, hasNewest, foreignErr, abandonedErr)
	}
}

func FuzzDecode(f *testing.F) {
	file, err := entryOf("two\nlines").Encode()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(file, 3)
	f.Add(file[:40], 50)
	f.Fuzz(func(t *testing.T, input []byte, at int) {
		Decode(input)
		file, _ := entryOf(string(input)).Encode()
		if record, ok := Decode(file); !ok || !bytes.Equal(record.Body, input) {
			t.Fatalf("read back %q", record.Body)
		}
		file[uint(at)%uint(len(file))]++
		if _, ok := Decode(file); ok {
			t.Fatal("a changed byte was not noticed")
		}
	})
}
