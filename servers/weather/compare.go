package main

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/report"
	"github.com/mcpkit/mcpkit/servers/weather/internal/source"
)

var (
	comparedNow = []field{condition, temperature, feelsLike, wind}
	comparedDay = []field{condition, low, high, dayPrecipitation, dayChance, daySnow, dayWind}
)

type compareArgs struct {
	Locations []string `json:"locations" min:"1" max:"50" desc:"Each a town, a postcode or lat,lon"`
	starting
	Days int `json:"days,omitempty" min:"1" max:"16" desc:"Number of days of forecast; with no start_date either, the weather now"`
	inUnits
}

func (w *weather) compareTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "compare_weather",
		Description: "Compare the weather of several locations in one table: now and today, or on the coming days.",
		Returns:     "The sources, why any place has no row, and a row for each place and day.",
		Effect:      lookUp,
	}, w.compareWeather)
}

// A contender is one of the locations that are compared.
type contender struct {
	location string
	match    place.Match
	source.Result
	days []report.Row
}

func (w *weather) compareWeather(ctx context.Context, args compareArgs) (common.Result, error) {
	common.Audit(ctx, cut(strings.Join(args.Locations, "; "), place.MaxLength))
	s, err := args.span(cmp.Or(args.Days, 1), false)
	if err != nil {
		return common.Result{}, err
	}
	now := args.StartDate == "" && args.Days == 0
	all := w.gather(ctx, args.Locations, s, now)
	served := slices.DeleteFunc(slices.Clone(all), func(c *contender) bool { return c.Err != nil })
	if len(served) == 0 {
		return common.Result{}, noneServed(all)
	}
	a := w.newAnswer(ctx, args.Units)
	a.comparisonSources(served)
	for _, c := range all {
		if c.Err != nil {
			a.line("No row for " + cut(c.location, place.MaxLength) + ": " + fault.Text(c.Err))
		} else {
			a.doubts(c.match)
		}
	}
	a.comparison(served, now)
	return a.result(), nil
}

// gather finds the places, and gets the reports of those found in one request.
func (w *weather) gather(ctx context.Context, locations []string, s span, now bool) []*contender {
	all := make([]*contender, len(locations))
	var finding sync.WaitGroup
	for i, location := range locations {
		c := &contender{location: location}
		all[i] = c
		finding.Go(func() { c.match, c.Err = w.places.Find(ctx, location) })
	}
	finding.Wait()

	var found []*contender
	var places []*place.Place
	for _, c := range all {
		if c.Err == nil {
			found, places = append(found, c), append(places, c.match.Places[0])
		}
	}
	query := dailyQuery
	if now {
		query = currentQuery
	}
	for i, result := range w.sources.Reports(ctx, query, places...) {
		c := found[i]
		switch c.Result = result; {
		case c.Err != nil:
		case now:
			c.days = []report.Row{c.Daily.On(c.Today())}
		default:
			var notes []string
			c.days, notes, c.Err = s.rows(&c.Result, places[i])
			c.Notes = append(c.Notes, notes...)
		}
	}
	return all
}

// noneServed gives the first few errors, so that one more call can mend them all.
func noneServed(all []*contender) error {
	const most = 5
	var causes []string
	for _, c := range all[:min(len(all), most)] {
		causes = append(causes, c.Err.Error())
	}
	if len(all) > most {
		causes = append(causes, "The other locations failed too.")
	}
	return fault.CodeOf(all[0].Err).Errorf("%s", strings.Join(slices.Compact(causes), "\n"))
}

// comparisonSources credits each source with its oldest report, and gives each note once.
func (a *answer) comparisonSources(served []*contender) {
	var credits, notes []string
	ages, noted := map[string]time.Duration{}, map[string][]string{}
	geocoded := false
	for _, c := range served {
		if !slices.Contains(credits, c.Credit) {
			credits = append(credits, c.Credit)
		}
		ages[c.Credit] = max(ages[c.Credit], c.Age)
		geocoded = geocoded || c.match.Places[0].Name != ""
		for _, note := range c.Notes {
			if noted[note] == nil {
				notes = append(notes, note)
			}
			noted[note] = append(noted[note], c.location)
		}
	}
	for _, credit := range credits {
		a.line(sourceText(credit, ages[credit], geocoded) + "; " + string(a.system) + " units")
	}
	for _, note := range notes {
		if len(noted[note]) < len(served) {
			note = "For " + strings.Join(noted[note], "; ") + ": " + note
		}
		a.line(note)
	}
}

// comparison adds the table. A place's further days leave its own cells empty.
func (a *answer) comparison(served []*contender, withNow bool) {
	var nows, days []report.Row
	for _, c := range served {
		nows, days = append(nows, c.Current.First()), append(days, c.days...)
	}
	var now table
	first, prefix := "place|time zone|date", ""
	if withNow {
		now, first, prefix = a.newTable(comparedNow, nows), "place|time zone|as of", "today's "
	}
	day := a.newTable(comparedDay, days)
	text := day.appendHeading(now.appendHeading([]byte(first), ""), prefix)
	a.line(string(text))
	for i, c := range served {
		text = append(text[:0], c.match.Places[0].Label()+"|"+c.Zone.String()+"|"...)
		for n, row := range c.days {
			if n > 0 {
				text = append(text, "\n||"...)
			}
			if withNow {
				text = now.cells(nows[i])(nows[i].Time().AppendFormat(text, timeLayout), nows[i])
			} else {
				text = row.Time().AppendFormat(text, dayLayout)
			}
			text = day.cells(row)(text, row)
		}
		if !a.page.Add(string(text)) {
			a.page.Note("more: call again with the locations from %q on", cut(c.location, 40))
			a.short = a.short || i == 0
			return
		}
	}
}
