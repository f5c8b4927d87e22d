package history

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyFilesThatAreOldAndSupersededGo(t *testing.T) {
	dir := t.TempDir()
	stays := map[string]bool{}
	put := func(name string, age time.Duration, kept bool) {
		path, at := filepath.Join(dir, name), time.Now().Add(-age)
		if os.WriteFile(path, nil, 0o600) != nil || os.Chtimes(path, at, at) != nil {
			t.Fatal("cannot write", path)
		}
		stays[path] = kept
	}
	put("0 my own copy", 2*keptTime, true)
	put("2020-01-01-000000-1-a", keptTime/2, true)
	for _, name := range []string{"2020-01-02-000000-1-a.keep", "2020-01-02-000000-1-a copy", "2020-01-02-000000-good-a", "2022-01-01-000000 notes"} {
		put(name, 2*keptTime, true)
	}
	for day := range keptFiles + 2 {
		put(time.Date(2021, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(stamp)+"-1-a", 2*keptTime, day >= 3)
	}
	file, err := Create(dir, "a")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for path, want := range stays {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s should stay: %t, but: %v", path, want, err)
		}
	}
}

func TestAnOpenFileStays(t *testing.T) {
	dir, old := t.TempDir(), time.Now().Add(-2*keptTime)
	open, err := Create(dir, "a")
	if err != nil || os.Chtimes(open.Name(), old, old) != nil {
		t.Fatal("cannot make an old file:", err)
	}
	defer open.Close()
	for n := range keptFiles {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("9999-01-01-000000-%d-a", n)), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, want := range []bool{true, false} {
		prune(dir, "a")
		if _, err := os.Stat(open.Name()); (err == nil) != want {
			t.Errorf("it should stay: %t, but: %v", want, err)
		}
		_ = open.Close()
	}
}
