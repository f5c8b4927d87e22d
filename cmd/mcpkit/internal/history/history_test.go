package history

import (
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
	put("2020-01-01-000000-1-still-written", keptTime/2, true)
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
