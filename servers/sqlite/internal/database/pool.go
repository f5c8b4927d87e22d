package database

import (
	"context"
	"sync"
	"time"

	"github.com/mcpkit/mcpkit/servers/sqlite/internal/engine"
)

const (
	// idleTime is how long a file stays open after its last use.
	idleTime = time.Second
	maxIdle  = 4
)

// A pool lends read-only connections to one database, one for each call.
type pool struct {
	path    string
	options engine.Options

	mu      sync.Mutex
	idle    []*engine.Conn
	timer   *time.Timer
	retired bool
}

// use runs work on a connection whose statements stop when ctx ends.
func (p *pool) use(ctx context.Context, work func(*engine.Conn) error) error {
	conn, err := p.take()
	if err != nil {
		return err
	}
	defer p.giveBack(conn)
	return conn.Within(ctx, func() error { return work(conn) })
}

func (p *pool) take() (*engine.Conn, error) {
	var conn *engine.Conn
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		conn, p.idle = p.idle[last], p.idle[:last]
	}
	p.mu.Unlock()
	if conn != nil {
		if !conn.HasMoved() {
			return conn, nil
		}
		conn.Close()
	}
	return engine.Open(p.path, p.options)
}

func (p *pool) giveBack(conn *engine.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.retired || len(p.idle) == maxIdle {
		conn.Close()
		return
	}
	p.idle = append(p.idle, conn)
	if p.timer == nil {
		p.timer = time.AfterFunc(idleTime, p.closeIdle)
	}
	p.timer.Reset(idleTime)
}

func (p *pool) closeIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.idle {
		conn.Close()
	}
	p.idle = nil
}

// retire closes each connection as soon as it is not in use.
func (p *pool) retire() {
	p.mu.Lock()
	p.retired = true
	p.mu.Unlock()
	p.closeIdle()
}
