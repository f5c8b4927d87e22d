package weathertest

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

const agent = "test https://example.org"

func get(t *testing.T, s *Server, path, userAgent string) (int, string) {
	request, _ := http.NewRequest(http.MethodGet, s.URL+path, nil)
	request.Header.Set("User-Agent", userAgent)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func TestRefusesWhatTheRealServicesRefuse(t *testing.T) {
	s := Start(t)
	const here = "?latitude=1&longitude=2"
	for path, want := range map[string]int{
		Forecast + here + "&hourly=temperature_2m":                                   200,
		Forecast + here + "&hourly=temperature":                                      400,
		Forecast + here + "&daily=temperature_2m":                                    400,
		Forecast + here + "&forecast_days=17":                                        400,
		Forecast + here + "&timezone=Mars":                                           400,
		Forecast + "?latitude=91&longitude=2":                                        400,
		Forecast + "?latitude=1,2&longitude=2":                                       400,
		Marine + here + "&forecast_days=9":                                           400,
		Archive + here + "&start_date=1939-12-31&end_date=1940-01-02":                400,
		Archive + here + "&start_date=2020-01-02&end_date=2020-01-01":                400,
		Archive + here + "&start_date=2020-01-01&end_date=2999-01-01":                400,
		Archive + here + "&start_date=2020-01-01&end_date=2020-01-01&daily=uv_index": 400,
		Geocoding + "?name=Paris&count=101":                                          400,
		MET + "?lat=1.12345&lon=2":                                                   403,
		NWS + "?point=41.85,-87.65&limit=1":                                          400,
		NWS + "?point=43.7,-79.4":                                                    400,
	} {
		if got, body := get(t, s, path, agent); got != want {
			t.Errorf("%s: %d %s, want %d", path, got, body, want)
		}
	}
	for _, path := range []string{Forecast + here, MET + "?lat=1&lon=2", NWS + "?point=41.85,-87.65"} {
		if got, _ := get(t, s, path, ""); got != http.StatusForbidden {
			t.Errorf("%s with no User-Agent: %d", path, got)
		}
	}
}

func TestImitatesTheRateLimits(t *testing.T) {
	s := Start(t)
	many := Marine + "?latitude=1" + strings.Repeat(",1", 599) + "&longitude=1" + strings.Repeat(",1", 599)
	var body string
	for try := 0; try < 3 && !strings.Contains(body, "Minutely"); try++ { // a minute may end between two
		_, body = get(t, s, many, agent)
	}
	if !strings.Contains(body, "Minutely") {
		t.Errorf("600 places three times got %.100s", body)
	}

	s.SetDelay(time.Hour)
	bodies := make(chan string, maxQueued+1)
	for range cap(bodies) {
		go func() {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+Geocoding+"?name=Paris", nil)
			if response, err := http.DefaultClient.Do(request); err == nil {
				defer response.Body.Close()
				body, _ := io.ReadAll(response.Body)
				bodies <- string(body)
			}
		}()
	}
	if body := <-bodies; !strings.Contains(body, "Too many concurrent") {
		t.Errorf("the sixth request at once got %s", body)
	}
}
