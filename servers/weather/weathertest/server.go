// Package weathertest is a loopback stand-in for every provider that
// mcp-weather calls, as strict as the real ones. Its weather is synthetic, and
// any path can serve a recording or a fault instead. Start at [Start]:
//
//	mock := weathertest.Start(t)
//	s := servertest.Start(t, "servers/weather", "--base-url", mock.URL)
package weathertest

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The providers' paths.
const (
	Forecast   = "/v1/forecast"
	Archive    = "/v1/archive"
	AirQuality = "/v1/air-quality"
	Marine     = "/v1/marine"
	Geocoding  = "/v1/search"
	MET        = "/weatherapi/locationforecast/2.0/compact"
	NWS        = "/alerts/active"
	ECCC       = "/collections/weather-alerts/items"
)

// A Server is the mock. Its methods may be called at any time.
type Server struct {
	// URL is the value for --base-url.
	URL string
	t   testing.TB

	mu       sync.Mutex
	world    world
	handlers map[string]http.HandlerFunc
	requests []Request
	limits   map[string]*limit
}

// A world is what one request sees.
type world struct {
	now      time.Time
	values   map[string]func(at time.Time) float64
	badZones []string
	key      string
	// repeated is set by Unlimit, and holds a response for each question.
	repeated *sync.Map
	delay    time.Duration
}

// A Request is one that the mock has received.
type Request struct {
	Path   string
	Query  url.Values
	Header http.Header
	// Status is 0 until it is answered, and if a test's own handler answered it.
	Status int
}

// A response is a status and a JSON body.
type response struct {
	status int
	body   []byte
}

// Start runs a mock until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{t: t, handlers: map[string]http.HandlerFunc{}, limits: map[string]*limit{}}
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() { listener.CloseClientConnections(); listener.Close() })
	s.URL = listener.URL
	return s
}

func (s *Server) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
}

// SetClock stops the providers' clock at now. Until then it is the real one.
func (s *Server) SetClock(now time.Time) { s.change(func() { s.world.now = now }) }

// SetDelay makes each synthetic reply take this long.
func (s *Server) SetDelay(d time.Duration) { s.change(func() { s.world.delay = d }) }

// Unlimit makes the mock cost a benchmark as little as it can: it lifts the
// rate limits, accepts any key, and makes up one reply for each whole degree
// of latitude, and one for all hamlets, and then repeats it.
func (s *Server) Unlimit() { s.change(func() { s.world.repeated = &sync.Map{} }) }

// RequireKey makes Open-Meteo's paths those of its paid hosts.
func (s *Server) RequireKey(key string) { s.change(func() { s.world.key = key }) }

// RefuseZones makes Open-Meteo call these time zones invalid, whether named or
// found by timezone=auto. The name "auto" refuses that everywhere.
func (s *Server) RefuseZones(names ...string) { s.change(func() { s.world.badZones = names }) }

// SetValues gives one of Open-Meteo's variables its metric value at each true
// instant, or at the start of each day. NaN is sent as null.
func (s *Server) SetValues(variable string, value func(at time.Time) float64) {
	s.change(func() {
		values := map[string]func(time.Time) float64{}
		maps.Copy(values, s.world.values) // requests in flight read the old map
		values[variable], s.world.values = value, values
	})
}

// Handle answers a path with handler, or as usual again if that is nil.
func (s *Server) Handle(path string, handler http.HandlerFunc) {
	s.change(func() { s.handlers[path] = handler })
}

// Respond answers a path with one status and body.
func (s *Server) Respond(path string, status int, body string) {
	s.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

// Replay answers a path with a recorded body.
func (s *Server) Replay(path string, status int, file string) {
	s.t.Helper()
	body, err := os.ReadFile(file)
	if err != nil {
		s.t.Fatal(err)
	}
	s.Respond(path, status, string(body))
}

// Requests returns what has arrived at a path, or at any if path is empty.
func (s *Server) Requests(path string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return path != "" && r.Path != path })
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	request := Request{Path: r.URL.Path, Query: r.URL.Query(), Header: r.Header}
	s.mu.Lock()
	view, handler, index := s.world, s.handlers[request.Path], len(s.requests)
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	if view.now.IsZero() {
		view.now = time.Now()
	}
	w.Header().Set("Date", view.now.UTC().Format(http.TimeFormat))
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if handler != nil {
		handler(w, r)
		return
	}
	reply := s.limited(r.Context(), view, request, func() (response, float64) { return view.answer(request, w.Header()) })
	s.change(func() { s.requests[index].Status = reply.status })
	w.Header().Set("Content-Length", fmt.Sprint(len(reply.body)))
	w.WriteHeader(reply.status)
	_, _ = w.Write(reply.body) // the client may have left
}

// answer returns a reply and what it counts as against the rate limits.
func (w world) answer(r Request, header http.Header) (response, float64) {
	agent := r.Header.Get("User-Agent")
	if agent == "" || strings.HasPrefix(agent, "Go-http-client") {
		return response{http.StatusForbidden, []byte("<html>Identify your application</html>")}, 1
	}
	switch r.Path {
	case MET:
		return w.metNorway(r, header), 1
	case NWS:
		return w.nws(r), 1
	case ECCC:
		return w.eccc(r), 1
	}
	switch key := r.Query.Get("apikey"); {
	case key == "" && w.key != "":
		return refusal(http.StatusUnauthorized, "API key required. Please add &apikey= to the URL."), 1
	case key != w.key && w.repeated == nil:
		return refusal(http.StatusBadRequest, "The supplied API key is invalid."), 1
	case w.repeated != nil && (r.Path == Geocoding || products[r.Path] != nil):
		return w.repeat(r), 1
	case r.Path == Geocoding:
		return geocode(r.Query), 1
	case products[r.Path] != nil:
		return w.openMeteo(products[r.Path], r.Query)
	}
	return refusal(http.StatusNotFound, "Not Found"), 1
}

func (w world) repeat(r Request) response {
	query := maps.Clone(r.Query)
	for i, latitude := range list(query, "latitude") {
		whole, _, _ := strings.Cut(latitude, ".")
		query["latitude"] = append(query["latitude"][:i:i], whole)
	}
	name := strings.ToLower(query.Get("name"))
	number, isHamlet := strings.CutPrefix(name, "hamlet")
	if isHamlet {
		query.Set("name", "hamlet")
	}
	key := r.Path + query.Encode()
	stored, ok := w.repeated.Load(key)
	if !ok {
		if r.Path == Geocoding {
			stored = geocode(query)
		} else {
			stored, _ = w.openMeteo(products[r.Path], r.Query)
		}
		w.repeated.Store(key, stored)
	}
	reply := stored.(response)
	if isHamlet {
		reply.body = bytes.ReplaceAll(reply.body, []byte("Hamlet"), []byte("Hamlet"+number))
	}
	return reply
}

func refusal(status int, format string, args ...any) response {
	return response{status, fmt.Appendf(nil, `{"error":true,"reason":%q}`, fmt.Sprintf(format, args...))}
}

// unknownParameter returns a parameter that is not one of the known, or "".
func unknownParameter(query url.Values, known ...string) string {
	for name := range query {
		if !slices.Contains(known, name) {
			return name
		}
	}
	return ""
}
