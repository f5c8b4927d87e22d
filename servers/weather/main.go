// Command mcp-weather answers questions about the weather of any place.
//
// Each tool finds a place (internal/place), gets a report (internal/source) and
// words it (answer.go). Start at current.go.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/version"
	"github.com/mcpkit/mcpkit/servers/weather/internal/alerts"
	"github.com/mcpkit/mcpkit/servers/weather/internal/cache"
	"github.com/mcpkit/mcpkit/servers/weather/internal/metno"
	"github.com/mcpkit/mcpkit/servers/weather/internal/openmeteo"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/source"
	"github.com/mcpkit/mcpkit/servers/weather/internal/upstream"
)

type settings struct {
	Units           string `flag:"units" enum:"metric|imperial" default:"metric" help:"Units of a call that names none"`
	DefaultLocation string `flag:"default-location" value:"PLACE" help:"Location of a call that names none"`
	Language        string `flag:"language" value:"CODE" default:"en" help:"Language of place names, such as de or ja"`
	APIKey          string `flag:"api-key" value:"KEY" secret:"true" help:"Key for Open-Meteo's paid hosts, which commercial use needs"`
	CacheDir        string `flag:"cache-dir" value:"DIR" help:"Folder for cached replies, if not mcpkit/weather in the user's cache folder"`
	BaseURL         string `flag:"base-url" value:"URL" help:"Send every provider's requests to this origin, with the provider's own path"`
}

// weather is what the tools work with.
type weather struct {
	settings
	disk    *cache.Disk
	places  *place.Resolver
	sources source.Sources
	alerts  *alerts.Client
}

func main() {
	w := &weather{}
	common.Main(common.Server{
		Name:         "weather",
		Description:  "Forecasts, history, air quality, sea state and alerts for any place, with no key.",
		Instructions: "Pass the user's own words as location. Each answer names the place chosen; times are local to it.",
		Needs:        common.Needs{Network: slices.Concat(openmeteo.Hosts(), []string{metno.Host}, alerts.Hosts())},
		Settings:     &w.settings,
		Start:        w.start,
		Stop:         func() { w.disk.Flush() },
		Tools: []common.Tool{
			w.weatherTool(), w.forecastTool(), w.compareTool(), w.historyTool(),
			w.airTool(), w.marineTool(), w.alertsTool(), w.findTool(),
		},
	})
}

// userAgent names the program and a contact, as the providers' terms require.
func userAgent() string {
	return "mcpkit-weather/" + version.String() + " https://github.com/mcpkit/mcpkit"
}

func (w *weather) start(context.Context, *common.Runtime) error {
	web, err := upstream.NewClient(w.BaseURL, userAgent())
	if err != nil {
		return fmt.Errorf("--base-url %w", err)
	}
	tag, err := language.Parse(w.Language)
	if err != nil {
		return fmt.Errorf("--language must be a code such as en, de or ja, not %q", w.Language)
	}
	base, _ := tag.Base()
	if w.CacheDir == "" {
		if dir, err := os.UserCacheDir(); err == nil {
			w.CacheDir = filepath.Join(dir, "mcpkit", "weather")
		} else {
			slog.Warn("caching in memory only; set --cache-dir", "error", err)
		}
	}
	w.disk = cache.NewDisk(w.CacheDir)
	w.sources = source.Sources{OpenMeteo: openmeteo.New(web, w.disk, strings.TrimSpace(w.APIKey)), MET: metno.New(web, w.disk)}
	w.places = place.NewResolver(w.sources.OpenMeteo.Geocode, base.String())
	w.alerts = alerts.New(web, w.disk, base.String())
	return nil
}
