package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/weather/internal/alerts"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
)

// zonePatience keeps a slow Open-Meteo from holding up a warning.
const zonePatience = 6 * time.Second

type alertsArgs struct {
	where
	Offset int `json:"offset,omitempty" min:"0" desc:"Number of alerts to skip"`
}

func (w *weather) alertsTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "get_alerts",
		Description: "Get the official weather warnings, watches and advisories in force at a location in the US or Canada.",
		Returns:     "The alerts, most severe first; or that there are none; or that the place is not covered.",
		Effect:      lookUp,
		Adjust:      w.withDefault,
	}, w.getAlerts)
}

func (w *weather) getAlerts(ctx context.Context, args alertsArgs) (common.Result, error) {
	match, err := w.locate(ctx, args.Location)
	if err != nil {
		return common.Result{}, err
	}
	p := w.withZone(ctx, match.Places[0])
	a := w.newAnswer(ctx, "")
	check, err := w.alerts.Check(ctx, p)
	if errors.Is(err, alerts.ErrNotCovered) {
		a.line(placeText(p))
		a.doubts(match)
		a.line("Not covered: only the US and Canada can be checked. Alerts may be in force here; see the national weather service.")
		return a.result(), nil
	}
	if err != nil {
		return common.Result{}, err
	}
	zone := report.LoadZone(p.Zone)
	if zone == nil {
		zone = time.UTC
	}
	now := check.Now.In(zone)
	a.line(placeText(p) + "; time zone " + zoneText(now))
	a.line(sourceText(check.Credit, check.Age, p.Name != ""))
	a.doubts(match)
	if len(check.Alerts) == 0 {
		a.line("None: no alerts are in force as of " + now.Add(-check.Age).Format(timeLayout) + ".")
		return a.result(), nil
	}
	a.line(fmt.Sprintf("In force as of %s: %d, most severe first", now.Add(-check.Age).Format(timeLayout), len(check.Alerts)))
	if args.Offset >= len(check.Alerts) {
		a.page.Note("offset is past the last alert: omit it to see them")
	}
	for i := args.Offset; i < len(check.Alerts); i++ {
		text := fmt.Sprintf("\n%d. %s", i+1, alertText(check.Alerts[i], zone))
		if a.page.Add(text) {
			continue
		}
		if i == args.Offset { // it would not fit on the next page either
			a.page.Add(strings.ToValidUTF8(text[:max(0, a.page.Room()-1)], ""))
			a.short = true
			i++
		}
		if i < len(check.Alerts) {
			a.page.Note("more: call again with offset=%d", i)
		}
		break
	}
	return a.result(), nil
}

// withZone gives bare coordinates their time zone, if Open-Meteo can tell it.
func (w *weather) withZone(ctx context.Context, p *place.Place) *place.Place {
	if p.Name != "" || !alerts.MayCover(p) {
		return p
	}
	ctx, cancel := context.WithTimeout(ctx, zonePatience)
	defer cancel()
	entry := w.sources.OpenMeteo.Reports(ctx, currentQuery, []*place.Place{p})[0].Entry
	if entry == nil || entry.Note != "" {
		return p
	}
	return &place.Place{Latitude: p.Latitude, Longitude: p.Longitude, Zone: entry.Value.Zone.String()}
}

func alertText(alert alerts.Alert, zone *time.Location) string {
	text := alert.Event + " (severity " + alert.Severity + ")"
	if !alert.Onset.IsZero() {
		text += ", from " + alert.Onset.In(zone).Format(timeLayout)
	}
	switch {
	case !alert.Ends.IsZero():
		text += ", until " + alert.Ends.In(zone).Format(timeLayout)
	case !alert.Expires.IsZero():
		text += ", no end given; the notice runs to " + alert.Expires.In(zone).Format(timeLayout)
	}
	lines := []string{text}
	for _, part := range [][2]string{{"Area", alert.Area}, {"Issued by", alert.Sender}, {"Details", alert.Description}, {"What to do", alert.Instruction}} {
		if part[1] != "" {
			lines = append(lines, part[0]+": "+part[1])
		}
	}
	return strings.Join(lines, "\n")
}
