package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/servers/weather/internal/openmeteo"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/source"
	"github.com/mcpkit/mcpkit/servers/weather/internal/units"
	"github.com/mcpkit/mcpkit/servers/weather/internal/upstream"
)

// maxRivals is how many namesakes an answer lists.
const maxRivals = 5

// inUnits is the argument of the tools whose values depend on a unit system.
type inUnits struct {
	Units string `json:"units,omitempty" enum:"metric|imperial" desc:"Omit for the user's setting"`
}

// An answer is a tool's text as it is being written.
type answer struct {
	page   *common.Page
	system units.System
	// short says that a line did not fit.
	short bool
}

func (w *weather) newAnswer(ctx context.Context, system string) *answer {
	return &answer{page: common.NewPage(common.Budget(ctx)), system: units.System(cmp.Or(system, w.Units))}
}

// line adds text that a caller could not ask for again in parts.
func (a *answer) line(text string) {
	if !a.page.Add(text) {
		a.short = true
	}
}

func (a *answer) result() common.Result {
	if a.short {
		a.page.Note("some lines did not fit: have the operator raise --max-result-bytes")
	}
	return a.page.Result()
}

// A reply is the start of an answer about one place, with the report for the rest.
type reply struct {
	*answer
	source.Result
	place *place.Place
}

// ask finds a place, gets its report, and heads an answer with both.
func (w *weather) ask(ctx context.Context, location, system string, q *openmeteo.Query) (reply, error) {
	match, err := w.locate(ctx, location)
	if err != nil {
		return reply{}, err
	}
	r := reply{answer: w.newAnswer(ctx, system), place: match.Places[0]}
	if r.Result = w.sources.Reports(ctx, q, r.place)[0]; r.Err != nil {
		return reply{}, r.Err
	}
	r.line(placeText(r.place) + "; time zone " + zoneText(r.Now) + "; " + string(r.system) + " units")
	r.line(sourceText(r.Credit, r.Age, r.place.Name != ""))
	for _, note := range r.Notes {
		r.line(note)
	}
	r.doubts(match)
	return r, nil
}

// doubts says why the place chosen may not be the one that was meant.
func (a *answer) doubts(match place.Match) {
	if p := match.Places[0]; p.IsCountry() {
		a.line("This is only the midpoint of " + p.Name + "; for any other part, name a town.")
	}
	if len(match.Rivals) == 0 {
		return
	}
	var labels []string
	for _, p := range match.Rivals[:min(len(match.Rivals), maxRivals)] {
		if p.Region == match.Places[0].Region {
			labels = append(labels, p.FullLabel())
		} else {
			labels = append(labels, p.Label())
		}
	}
	if more := len(match.Rivals) - len(labels); more > 0 {
		labels = append(labels, strconv.Itoa(more)+" more in find_location")
	}
	a.line("Other matches: " + strings.Join(labels, "; "))
}

func placeText(p *place.Place) string {
	if p.Name == "" {
		return p.Point()
	}
	return p.Label() + " (" + p.Point() + ")"
}

func sourceText(credit string, age time.Duration, geocoded bool) string {
	text := "Source: " + credit + ", fetched " + upstream.Span(age) + " ago"
	if geocoded {
		text += "; place by GeoNames"
	}
	return text
}

func zoneText(t time.Time) string { return t.Location().String() + " (" + offsetText(t) + ")" }

func offsetText(t time.Time) string { return t.Format("UTC-07:00") }

// cut returns at most the first n characters of text.
func cut(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return fmt.Sprintf("%.*s", n, text)
}
