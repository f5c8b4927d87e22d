package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/servers/weather/internal/openmeteo"
	"github.com/mcpkit/mcpkit/servers/weather/internal/place"
	"github.com/mcpkit/mcpkit/servers/weather/internal/upstream"
)

// lookUp is the effect of every tool here.
const lookUp = common.Reads | common.ReachesOutside

// where is the argument of the tools that are about one place.
type where struct {
	Location string `json:"location,omitempty" desc:"Town in any script, with region or country if known (Paris, Texas); postcode; or lat,lon"`
}

// withDefault tells the model whether a tool's location may be left out.
func (w *weather) withDefault(spec *common.Spec) {
	if w.DefaultLocation != "" {
		spec.Description += fmt.Sprintf(" location defaults to %q.", w.DefaultLocation)
	}
}

func (w *weather) locate(ctx context.Context, location string) (place.Match, error) {
	if strings.TrimSpace(location) == "" {
		if location = w.DefaultLocation; location == "" {
			return place.Match{}, fault.InvalidArgument.Errorf("location is needed, since the server has no --default-location").
				Hint("Give a town, a postcode or lat,lon")
		}
	}
	common.Audit(ctx, cut(location, place.MaxLength))
	return w.places.Find(ctx, location)
}

type findArgs struct {
	Name  string `json:"name" desc:"Name, start of a name or postcode, with region or country if known"`
	Limit int    `json:"limit" default:"10" min:"1" max:"100" desc:"Most places to list"`
}

func (w *weather) findTool() common.Tool {
	return common.NewTool(common.Spec{
		Name:        "find_location",
		Description: "List the places that match a name, with coordinates. Only to choose among namesakes: the other tools take names directly.",
		Returns:     "A row for each place, the one that the other tools would choose first.",
		Effect:      lookUp,
	}, w.findLocation)
}

func (w *weather) findLocation(ctx context.Context, args findArgs) (common.Result, error) {
	common.Audit(ctx, cut(args.Name, place.MaxLength))
	match, err := w.places.Find(ctx, args.Name)
	if err != nil {
		return common.Result{}, err
	}
	if first := match.Places[0]; first.Name == "" {
		return common.Textf("%s is a point. The other tools take it as it is, but its name cannot be looked up.", first.Point()), nil
	}
	a := w.newAnswer(ctx, "")
	a.line("Source: " + openmeteo.Geocoding.Credit + ", fetched " + upstream.Span(time.Since(match.Fetched)) + " ago")
	a.line("place|lat,lon|time zone|population")
	for i, p := range match.Places {
		population := unknown
		if p.Population > 0 {
			population = strconv.Itoa(p.Population)
		}
		if i == args.Limit || !a.page.Add(p.FullLabel()+"|"+p.Point()+"|"+cmp.Or(p.Zone, unknown)+"|"+population) {
			a.page.Note("%d more: add a region or country, or raise limit", len(match.Places)-i)
			break
		}
	}
	return a.result(), nil
}
