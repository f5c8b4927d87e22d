// Package database holds the databases that a server was given, and the only
// ways into them. Start at [Open], then [Database.Read] and [Database.Write].
package database

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/csvfile"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
	"github.com/mcpkit/mcpkit/servers/sqlite/internal/sqltext"
)

// InMemory is the path of a database that lasts as long as the server.
const InMemory = ":memory:"

// Config says what to serve.
type Config struct {
	Paths         []string
	Write, Create bool
	Limits        engine.Limits
	CSV           csvfile.Options
}

// A Set is the databases of one server, in the order given.
type Set []*Database

// A Database is a SQLite file, a database in memory, or all the CSV files.
type Database struct {
	Name string

	path    string
	options engine.Options
	readers *pool
	// writing admits one writer, and is nil for a database that is never written.
	writing chan struct{}
	// keeper holds a database in memory open.
	keeper *engine.Conn
	// mirror stands in for the path and the readers in the database of CSV files.
	mirror *mirror
}

// Open checks each path, and holds no file open. CSV files are read on first
// use, by work that ends with ctx.
func Open(ctx context.Context, config Config) (set Set, err error) {
	for _, path := range config.Paths {
		if err := set.add(ctx, path, config); err != nil {
			set.Close()
			return nil, err
		}
	}
	for i, name := range sqltext.Distinct(set.Names()) {
		set[i].Name = name
	}
	return set, nil
}

func (s *Set) add(ctx context.Context, path string, config Config) (err error) {
	db := &Database{Name: stem(path), options: engine.Options{Limits: config.Limits}}
	if path == InMemory {
		db.Name, db.path, db.options.InMemory = "memory", fmt.Sprintf("/memory%d", len(*s)), true
		db.keeper, err = engine.Open(db.path, engine.Options{Limits: config.Limits, InMemory: true, Create: true})
	} else if db.path, err = filepath.Abs(path); err == nil && isCSV(path) {
		return s.addCSV(ctx, db.path, config)
	} else if err == nil {
		err = checkFile(db.path, config.Create)
	}
	if config.Write {
		db.writing = make(chan struct{}, 1)
	}
	db.readers = &pool{path: db.path, options: db.options}
	*s = append(*s, db)
	return err
}

func (s *Set) addCSV(ctx context.Context, path string, config Config) error {
	i := slices.IndexFunc(*s, func(db *Database) bool { return db.mirror != nil })
	if i < 0 {
		m := &mirror{csv: config.CSV, options: engine.Options{Limits: config.Limits, RecordReads: true}}
		m.ctx, m.stop = context.WithCancel(ctx)
		i, *s = len(*s), append(*s, &Database{Name: "csv", mirror: m})
	}
	m := (*s)[i].mirror
	m.paths = append(m.paths, path)
	return checkRegular(path, "Check the path")
}

// Files returns the files that SQLite may hold open, and the CSV files.
func (s Set) Files() (sqlite, csv []string) {
	for _, db := range s {
		if db.mirror != nil {
			csv = db.mirror.paths
		} else if path, err := filepath.EvalSymlinks(db.path); err == nil && db.keeper == nil {
			sqlite = append(append(sqlite, path), SideFiles(path)...)
		}
	}
	return sqlite, csv
}

// SideFiles returns the files that SQLite keeps beside a database.
func SideFiles(path string) []string {
	return []string{path + "-journal", path + "-wal", path + "-shm"}
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func checkFile(path string, create bool) error {
	const magic = "SQLite format 3\x00"
	if _, err := os.Stat(path); create && errors.Is(err, fs.ErrNotExist) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644) // an empty file is an empty database
		if err != nil {
			return err
		}
		return file.Close()
	}
	if err := checkRegular(path, "Check the path, or add --create to make a new database"); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(magic))))
	if len(start) > 0 && string(start) != magic {
		return fmt.Errorf("%s is not a SQLite database, or is encrypted; a CSV file's name must end in .csv or .tsv", path)
	}
	return err
}

// checkRegular fails unless path is a file, with hint if it is missing.
func checkRegular(path, hint string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		var siblings []string
		entries, _ := os.ReadDir(filepath.Dir(path)) // only for a suggestion
		for _, entry := range entries {
			siblings = append(siblings, entry.Name())
		}
		return fault.NotFound.Errorf("%s does not exist", path).Hint("%s%s", fault.DidYouMean(filepath.Base(path), siblings), hint)
	case err == nil && info.Mode().Type()&^fs.ModeIrregular != 0: // Windows' cloud files are irregular
		return fault.InvalidArgument.Errorf("%s is not a file", path).Hint("Name each database or CSV file itself")
	}
	return err
}

// Names lists the databases' names.
func (s Set) Names() []string {
	names := make([]string, len(s))
	for i, db := range s {
		names[i] = db.Name
	}
	return names
}

// Pick returns the database with a name or file name, or for "" the only one.
func (s Set) Pick(name string) (*Database, error) {
	if name == "" && len(s) == 1 {
		return s[0], nil
	}
	for _, matches := range []func(*Database) bool{
		func(db *Database) bool { return strings.EqualFold(db.Name, name) },
		func(db *Database) bool { return name != "" && (db.path == name || filepath.Base(db.path) == name) },
		func(db *Database) bool { return db.mirror != nil && db.mirror.hasFile(name) },
		func(*Database) bool { return name == "main" && len(s) == 1 },
	} {
		if i := slices.IndexFunc(s, matches); i >= 0 {
			return s[i], nil
		}
	}
	hint := "Set database to one of " + strings.Join(s.Names(), ", ")
	if name == "" {
		return nil, fault.InvalidArgument.Errorf("there are several databases").Hint("%s", hint)
	}
	return nil, fault.NotFound.Errorf("there is no database %.80q", name).Hint("%s", hint)
}

// Close ends the connections. No call may be running.
func (s Set) Close() {
	for _, db := range s {
		if db.mirror != nil {
			db.mirror.close()
			continue
		}
		db.readers.retire()
		if db.keeper != nil {
			db.keeper.Close()
		}
	}
}
