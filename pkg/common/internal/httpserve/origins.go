package httpserve

import (
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
)

// origins keeps web pages from reaching the server, directly or by rebinding
// their own DNS name to its address.
type origins struct {
	hosts, pages []string
	certificate  *x509.Certificate
}

func newOrigins(options Options) (*origins, error) {
	o := &origins{}
	for _, host := range options.AllowHosts {
		if strings.ContainsAny(host, "/*") {
			return nil, fmt.Errorf("--allow-host: %q is not a bare name such as mcp.example.com", host)
		}
		o.hosts = append(o.hosts, hostName(host))
	}
	if host := hostName(options.address()); !isLoopback(host) {
		machine, _ := os.Hostname() // without it, --allow-host still works
		o.hosts = append(o.hosts, host, hostName(machine))
	}
	for _, origin := range options.AllowOrigins {
		page, err := url.Parse(strings.ToLower(origin))
		if err != nil || page.Scheme == "" || page.Host == "" || strings.Trim(page.Path, "/") != "" {
			return nil, fmt.Errorf("--allow-origin: %q is not an origin such as https://app.example.com", origin)
		}
		o.pages = append(o.pages, page.Scheme+"://"+page.Host)
	}
	return o, nil
}

func hostName(hostAndPort string) string {
	host, _, err := net.SplitHostPort(hostAndPort)
	if err != nil {
		host = strings.Trim(hostAndPort, "[]")
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

func (o *origins) check(w http.ResponseWriter, r *http.Request) *refusal {
	if host := hostName(r.Host); !o.isOurs(host) {
		return &refusal{http.StatusForbidden, fmt.Sprintf("denied: this server is not %.100q. The operator can add that name with --allow-host.", host)}
	}
	origin := strings.ToLower(r.Header.Get("Origin"))
	_, pageHost, _ := strings.Cut(origin, "://")
	switch {
	case slices.Contains(o.pages, origin):
		header := w.Header()
		header.Set("Vary", "Origin")
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
		header.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, Retry-After")
	case origin != "" && !strings.EqualFold(pageHost, r.Host):
		return &refusal{http.StatusForbidden, fmt.Sprintf("denied: pages from %.100q may not call this server. The operator can allow them with --allow-origin.", origin)}
	}
	return nil
}

// isOurs accepts any address, since only a name can be rebound.
func (o *origins) isOurs(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || host == "localhost" || host != "" && slices.Contains(o.hosts, host) ||
		o.certificate != nil && o.certificate.VerifyHostname(host) == nil
}
