package main

import (
	"os"
	"testing"

	"github.com/mcpkit/mcpkit/pkg/common/servertest"
	"github.com/mcpkit/mcpkit/servers/weather/internal/cache"
	"github.com/mcpkit/mcpkit/servers/weather/internal/metno"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/upstream"
)

func live(t *testing.T) {
	if os.Getenv("MCPKIT_LIVE") != "1" {
		t.Skip("calls the real weather services; run `make test-live`")
	}
}

// TestLiveEveryTool makes about 25 requests to the real services.
func TestLiveEveryTool(t *testing.T) {
	live(t)
	cmd := servertest.Command(t, binary)
	for _, name := range []string{"HTTPS_PROXY", "https_proxy", "SSL_CERT_FILE", "MCP_WEATHER_API_KEY"} {
		if value := os.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	callEveryTool(t, servertest.Host{}.Start(t, cmd))
}

// TestLiveMETNorway asks the fallback directly, since Open-Meteo cannot be made to fail.
func TestLiveMETNorway(t *testing.T) {
	live(t)
	web, err := upstream.NewClient("", userAgent())
	if err != nil {
		t.Fatal(err)
	}
	result := metno.New(web, cache.NewDisk("")).Forecast(t.Context(), &place.Place{Latitude: 59.91, Longitude: 10.75})
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	r := result.Entry.Value.Report(result.Entry.Now())
	if now := r.Current.First(); len(r.Daily.Times) < 7 || !report.Known(now.Get(report.Temperature)) || !report.Known(now.Get(report.Code)) {
		t.Errorf("Oslo's forecast has %d days, and now is %v", len(r.Daily.Times), r.Current.Columns)
	}
}
