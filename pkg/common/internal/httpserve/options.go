package httpserve

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
)

// Options are the HTTP flags of every server.
type Options struct {
	HTTP         string   `flag:"http" value:"ADDR" help:"Serve over HTTP at this address instead of stdio. A bare port means loopback"`
	TokenFile    string   `flag:"token-file" value:"FILE" own:"private" help:"The bearer tokens that --http accepts, from mcpkit token. Edits apply live"`
	NoAuth       bool     `flag:"no-auth" help:"Accept requests without a token; on loopback only"`
	TLSCert      string   `flag:"tls-cert" value:"FILE" own:"true" help:"The certificate chain for HTTPS, in PEM"`
	TLSKey       string   `flag:"tls-key" value:"FILE" own:"private" help:"The certificate's private key, in PEM"`
	BehindProxy  bool     `flag:"behind-proxy" help:"Allow plain HTTP off loopback, because a proxy in front provides TLS"`
	AllowHosts   []string `flag:"allow-host" value:"NAME" help:"A further name under which clients reach this server"`
	AllowOrigins []string `flag:"allow-origin" value:"URL" help:"A web origin whose pages may call this server"`
	RateLimit    int      `flag:"rate-limit" default:"1000" help:"Requests a second for each caller over HTTP; 0 for no limit"`
}

// Check refuses a combination that is unsafe or has no effect.
func (o Options) Check() error {
	if o.HTTP == "" {
		if o.TokenFile != "" || o.NoAuth || o.TLSCert != "" || o.TLSKey != "" || o.BehindProxy {
			return errors.New("the token, TLS and proxy flags need --http ADDR")
		}
		return nil
	}
	host, _, err := net.SplitHostPort(o.address())
	switch {
	case err != nil:
		return fmt.Errorf("--http: %q is not a port, or a host and port such as 0.0.0.0:8080", o.HTTP)
	case o.NoAuth && o.TokenFile != "":
		return errors.New("give --token-file or --no-auth, not both")
	case o.NoAuth && (!isLoopback(host) || o.BehindProxy):
		return errors.New("--no-auth is for a loopback address with no proxy; use --token-file")
	case !o.NoAuth && o.TokenFile == "":
		return errors.New("--http needs --token-file FILE; make one with: mcpkit token NAME --file FILE")
	case (o.TLSCert == "") != (o.TLSKey == ""):
		return errors.New("give both --tls-cert and --tls-key")
	case o.TLSCert == "" && !isLoopback(host) && !o.BehindProxy:
		return errors.New("off loopback, tokens would travel in the clear; give --tls-cert and --tls-key, or --behind-proxy")
	}
	return nil
}

// address reads 8080 and :8080 as loopback.
func (o Options) address() string {
	if !strings.Contains(o.HTTP, ":") {
		return "127.0.0.1:" + o.HTTP
	}
	if host, port, err := net.SplitHostPort(o.HTTP); err == nil {
		return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
	}
	return o.HTTP
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}
