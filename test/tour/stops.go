package tour

import (
	"database/sql"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite" // the driver that makes the database

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/servers/weather/weathertest"
)

type args = servertest.Args

// StopAt sets up one server's files, database or mock.
func StopAt(t testing.TB, name string) Stop {
	t.Helper()
	stop := map[string]func(testing.TB) Stop{"echo": echo, "filesystem": filesystem, "shell": shell, "sqlite": sqlite, "weather": weather}[name](t)
	stop.Name = name
	stop.Calls = append(stop.Calls, Call{stop.Calls[0].Tool, args{"unknown": 1}, "unknown"})
	return stop
}

func echo(testing.TB) Stop {
	return Stop{Calls: []Call{
		{"echo", args{"message": "hello"}, "hello"},
		{"inspect_session", nil, "PATH"},
		{"delay_reply", args{"seconds": 0, "steps": 2}, "Waited"},
		{"return_bytes", args{"size": 2000}, "1900 abc"},
	}}
}

func folder(t testing.TB) []string {
	return []string{servertest.Tree(t, map[string]string{"notes.txt": "first\nsecond\n", "src/main.go": "package main\n", ".env": "KEY=1\n"})}
}

func filesystem(t testing.TB) Stop {
	return Stop{Paths: folder(t), Calls: []Call{
		{"read_text_file", args{"path": "notes.txt"}, "second"},
		{"list_directory", args{"path": "."}, "[DIR] src"},
		{"directory_tree", args{"path": "."}, "main.go"},
		{"get_file_info", args{"path": "notes.txt"}, "size: 13"},
		{"search_files", args{"path": ".", "pattern": "*.go"}, "main.go"},
		{"search_content", args{"path": ".", "pattern": "package"}, "main.go:1:"},
		{"read_media_file", args{"path": "missing.png"}, "not_found"},
		{"read_text_file", args{"path": ".env"}, "denied"},
		{"edit_file", args{"path": "notes.txt", "edits": []args{{"oldText": "first", "newText": "zeroth"}}}, "+zeroth"},
		{"undo_change", nil, "notes.txt"},
	}}
}

func shell(t testing.TB) Stop {
	return Stop{Paths: folder(t), Calls: []Call{
		{"run_command", args{"command": "cat notes.txt | sort -r"}, "second"},
		{"run_command", args{"command": "rm notes.txt"}, "denied"},
		{"run_command", args{"command": "ls", "background": true}, "started job"},
		{"run_command", args{"command": "grep -n second notes.txt"}, "2:second"},
		{"job_output", args{"job_id": "99999999"}, "not_found"},
		{"show_policy", nil, "grep"},
	}}
}

func sqlite(t testing.TB) Stop {
	path := filepath.Join(t.TempDir(), "shop.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`CREATE TABLE fruit (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO fruit VALUES (1, 'apple'), (9007199254740993, 'pear')`); err != nil {
		t.Fatal(err)
	}
	return Stop{Paths: []string{path}, Flags: []string{"--write"}, Calls: []Call{
		{"read_query", args{"query": "SELECT id FROM fruit WHERE name = ?", "params": `["pear"]`}, "9007199254740993"},
		{"list_tables", nil, "fruit"},
		{"describe_table", args{"table_name": "fruit"}, "apple"},
		{"profile_table", args{"table_name": "fruit"}, "pear"},
		{"explain_query", args{"query": "SELECT * FROM fruit"}, "SCAN"},
		{"read_query", args{"query": "DELETE FROM fruit"}, "denied"},
		{"write_query", args{"query": "UPDATE fruit SET name = 'apple' WHERE id = 1"}, "1 row"},
	}}
}

func weather(t testing.TB) Stop {
	mock := weathertest.Start(t)
	return Stop{BaseURL: mock.URL, Flags: []string{"--base-url", mock.URL}, Calls: []Call{
		{"get_weather", args{"location": "Berlin"}, "Germany"},
		{"get_forecast", args{"location": "Berlin", "days": 3}, "Germany"},
		{"compare_weather", args{"locations": []string{"Berlin", "Toronto"}}, "Toronto"},
		{"get_air_quality", args{"location": "Berlin"}, "Germany"},
		{"get_history", args{"location": "Berlin", "start_date": "2020-02-01", "end_date": "2020-01-01"}, "invalid_argument"},
		{"find_location", args{"name": "Springfield"}, "Springfield"},
	}}
}
