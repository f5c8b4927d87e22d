package common

import (
	"context"
	"runtime"
	"time"
)

const (
	ballastBytes = 4 << 20
	// launchTime keeps the collection that the ballast causes out of the launch.
	launchTime = 100 * time.Millisecond
)

// holdBallast spaces out garbage collections until ctx ends. A server keeps so
// little that one would otherwise follow each 2 MiB of work, and cost as much.
func holdBallast(ctx context.Context) {
	time.Sleep(launchTime)
	ballast := make([]byte, ballastBytes)
	<-ctx.Done()
	runtime.KeepAlive(ballast)
}
