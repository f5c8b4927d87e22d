package gateway

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	registry      *prometheus.Registry
	calls, errors *prometheus.CounterVec
	seconds       *prometheus.HistogramVec
	up            *prometheus.GaugeVec
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	register := promauto.With(registry)
	return &metrics{
		registry: registry,
		calls:    register.NewCounterVec(prometheus.CounterOpts{Name: "mcpkit_tool_calls_total", Help: "Calls of each tool."}, []string{"tool"}),
		errors:   register.NewCounterVec(prometheus.CounterOpts{Name: "mcpkit_tool_errors_total", Help: "Calls of each tool that failed."}, []string{"tool"}),
		seconds: register.NewHistogramVec(prometheus.HistogramOpts{
			Name: "mcpkit_tool_duration_seconds", Help: "How long calls of each tool took.", Buckets: prometheus.ExponentialBuckets(0.00025, 4, 10),
		}, []string{"tool"}),
		up: register.NewGaugeVec(prometheus.GaugeOpts{Name: "mcpkit_server_up", Help: "Whether each server is connected."}, []string{"server"}),
	}
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m *metrics) observe(tool string, failed bool, took time.Duration) {
	m.calls.WithLabelValues(tool).Inc()
	m.seconds.WithLabelValues(tool).Observe(took.Seconds())
	if errors := m.errors.WithLabelValues(tool); failed { // which also starts the series at 0
		errors.Inc()
	}
}

func (m *metrics) upGauge(server string) (set func(up bool)) {
	gauge := m.up.WithLabelValues(server)
	return func(up bool) {
		if up {
			gauge.Set(1)
		} else {
			gauge.Set(0)
		}
	}
}
