package upstream

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpkit/mcpkit/pkg/fault"
)

const tooSlow = "did not answer in time"

// An Error says why a provider gave no data.
type Error struct {
	Provider string
	// What follows the provider's name in a sentence.
	What string
	// Status and Reason are set if the provider refused.
	Status int
	Reason string
	// RetryAt is set if it is known when asking again can work.
	RetryAt time.Time
	passing bool
}

func (e *Error) Error() string { return e.Provider + " " + e.What }

func (h *Host) failure(what string) *Error {
	return &Error{Provider: h.provider.Name, What: what, passing: true}
}

func (h *Host) limited(until time.Time) *Error {
	return &Error{Provider: h.provider.Name, What: "allows no more requests for now", RetryAt: until}
}

// Refused reports whether err is a 400 whose reason holds these words.
func Refused(err error, words string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == http.StatusBadRequest && strings.Contains(e.Reason, words)
}

// Fault returns the error of a call that could not do what it names, because
// each provider that it tried failed. It says when to try again, if ever.
func Fault(doing string, errs ...error) *fault.Error {
	var causes []string
	soonest := maxPause
	for _, err := range errs {
		wait := time.Minute
		if e, ok := errors.AsType[*Error](err); ok {
			if strings.Contains(e.Reason, "API key") || strings.HasPrefix(e.Reason, "This API endpoint requires") {
				return fault.Denied.Errorf("could not %s: %v", doing, e).Hint("Have the operator check --api-key and its plan")
			}
			if !e.RetryAt.IsZero() {
				wait = time.Until(e.RetryAt)
			}
		}
		causes, soonest = append(causes, err.Error()), min(soonest, wait)
	}
	failure := fault.Unavailable.Errorf("could not %s: %s", doing, strings.Join(causes, "; "))
	if !slices.ContainsFunc(errs, func(err error) bool { return !Refused(err, "") }) {
		return failure.Hint("The same request will be refused again, so ask for something else")
	}
	return failure.Hint("Try again in %s", Span(max(soonest, time.Second)))
}

// Span words a length of time, such as "40 s" or "3 h 5 min".
func Span(d time.Duration) string {
	minutes := int(d.Round(time.Minute).Minutes())
	switch {
	case d < time.Minute-time.Second/2:
		return fmt.Sprintf("%d s", int(d.Round(time.Second).Seconds()))
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	case minutes < 48*60:
		return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
	}
	return fmt.Sprintf("%d days", minutes/(24*60))
}
