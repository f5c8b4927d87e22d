// Package logging opens a server's log and audit trail.
package logging

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"gopkg.in/natefinch/lumberjack.v2"
)

// A log file is rotated at rotateMiB, and keptFiles older ones remain.
const (
	rotateMiB = 10
	keptFiles = 5
)

// Options are the logging flags of every server.
type Options struct {
	LogLevel string `flag:"log-level" default:"info" enum:"debug|info|warn|error" help:"Least severe message to log. Audit lines are info, unless they go to --audit-log"`
	LogFile  string `flag:"log-file" value:"FILE" own:"true" help:"Log to this rotating file, not to stderr"`
	AuditLog string `flag:"audit-log" value:"FILE" own:"true" help:"Write a JSON line for each call to this rotating file"`
}

// Logs holds the two loggers of a server.
type Logs struct {
	Log, Audit *slog.Logger
	outputs    []io.Closer
}

// Open returns loggers that never wait for stderr.
func Open(options Options, stderr io.Writer) (*Logs, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(options.LogLevel)); err != nil {
		return nil, err
	}
	var output io.WriteCloser = newBacklog(stderr)
	if options.LogFile != "" {
		var err error
		if output, err = openRotating(options.LogFile); err != nil {
			return nil, fmt.Errorf("--log-file: %w", err)
		}
	}
	log := slog.New(slog.NewTextHandler(output, &slog.HandlerOptions{Level: level}))
	logs := &Logs{Log: log, Audit: log, outputs: []io.Closer{output}}
	if options.AuditLog != "" {
		file, err := openRotating(options.AuditLog)
		if err != nil {
			return nil, fmt.Errorf("--audit-log: %w", err)
		}
		logs.Audit, logs.outputs = slog.New(slog.NewJSONHandler(file, nil)), append(logs.outputs, file)
	}
	return logs, nil
}

// Close flushes what it can without waiting long.
func (l *Logs) Close() {
	for _, output := range l.outputs {
		_ = output.Close() // there is nowhere left to report it
	}
}

// openRotating creates the file now, so that a bad path stops the start, and
// so that lumberjack opens it for appending, which lets two servers share it.
func openRotating(path string) (io.WriteCloser, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	return &lumberjack.Logger{Filename: path, MaxSize: rotateMiB, MaxBackups: keptFiles}, file.Close()
}
