package web

import (
	"crypto/tls"
	"net"
	"net/netip"
	"net/url"

	"github.com/loop/loop/runner/tool"
)

// PackWith is Pack with a test's own names and certificates.
func PackWith(p Policy, resolver *net.Resolver, trust *tls.Config) tool.Pack {
	return pack(p, resolver, trust)
}

// Judge applies a policy to a URL, and to an address that it is said to have. It looks nothing up, and dials nothing.
func Judge(p Policy, u *url.URL, resolved netip.AddrPort) error {
	g, err := p.guard()
	if err == nil {
		err = g.checkURL(u)
	}
	if err == nil {
		err = g.checkAddress(resolved)
	}
	return err
}
