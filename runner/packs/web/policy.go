package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"

	"github.com/loop/loop/runner/tool"
)

// A Policy says what may be fetched. The zero Policy allows nothing.
type Policy struct {
	// Hosts are names, "*.example.com" for those below one, "*" for any, addresses, and CIDR ranges. Each
	// may have a port, as in "[::1]:8080", and covers every port otherwise. An address that is not
	// public is dialled only if it, or a range with it, is listed too.
	Hosts []string
	// Schemes may hold "https" and "http". If it is empty, only https is allowed.
	Schemes []string
	// Redirects is how many redirects one call follows.
	Redirects int
	// MaxBytes bounds a body after decompression. Zero is 64 KB, and the most is 16 MB.
	MaxBytes int64
}

const (
	defaultMaxBytes = 64 << 10
	highestMaxBytes = 16 << 20
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// Check reports what is malformed in the policy. While anything is, it allows nothing.
func (p Policy) Check() error {
	_, err := p.guard()
	return err
}

// A guard is a policy that is ready to be applied.
type guard struct {
	hosts     []hostRule
	schemes   []string
	redirects int
	maxBytes  int64
}

func (p Policy) guard() (guard, error) {
	g := guard{schemes: slices.Clone(p.Schemes), redirects: p.Redirects, maxBytes: cmp.Or(p.MaxBytes, defaultMaxBytes)}
	if len(g.schemes) == 0 {
		g.schemes = []string{"https"}
	}
	for _, entry := range p.Hosts {
		rule, ok := parseHostRule(entry)
		if !ok {
			return guard{}, fmt.Errorf("tools.web.hosts: %q is not a name, *.name, *, address or CIDR range, with or without a port", entry)
		}
		g.hosts = append(g.hosts, rule)
	}
	switch {
	case slices.ContainsFunc(g.schemes, func(scheme string) bool { return defaultPorts[scheme] == "" }):
		return guard{}, errors.New("tools.web.schemes may hold only https and http")
	case g.redirects < 0:
		return guard{}, errors.New("tools.web.redirects cannot be negative")
	case g.maxBytes < 0 || g.maxBytes > highestMaxBytes:
		return guard{}, fmt.Errorf("tools.web.max_bytes must be from 1 to %d", highestMaxBytes)
	}
	return g, nil
}

var errURL = tool.Errorf(tool.Invalid, "that is not an http or https URL with a host in ASCII")

// checkURL judges what can be told without a look-up.
func (g guard) checkURL(u *url.URL) error {
	host := canonical(u.Hostname())
	address, err := netip.ParseAddr(u.Hostname())
	port, ok := parsePort(cmp.Or(u.Port(), defaultPorts[u.Scheme]))
	validHost := err == nil || hostName.MatchString(host)
	switch {
	case !ok || defaultPorts[u.Scheme] == "" || !validHost:
		return errURL
	case u.User != nil:
		return tool.Errorf(tool.Denied, "a URL may not hold credentials")
	case !slices.ContainsFunc(g.hosts, func(r hostRule) bool { return r.coversName(host, port) || r.coversAddress(address, port) }):
		return tool.Errorf(tool.Denied, "the host %s is not allowed; a person can list it under tools.web.hosts in loop.yaml", u.Host)
	case !slices.Contains(g.schemes, u.Scheme):
		return tool.Errorf(tool.Denied, "%s is not allowed; a person can list it under tools.web.schemes in loop.yaml", u.Scheme)
	}
	return nil
}

// checkRedirect judges the nth redirect of a call.
func (g guard) checkRedirect(to *url.URL, n int) error {
	err := g.checkURL(to)
	if err == nil && n > g.redirects {
		err = fmt.Errorf("tools.web.redirects in loop.yaml lets one call follow %d; get that URL instead", g.redirects)
	}
	if err != nil {
		return tool.Errorf(tool.Denied, "it redirects to %.2000s: %v", to.Redacted(), err)
	}
	return nil
}

// checkAddress judges where an admitted URL has turned out to lead.
func (g guard) checkAddress(to netip.AddrPort) error {
	if isPublic(to.Addr()) || slices.ContainsFunc(g.hosts, func(r hostRule) bool { return r.coversAddress(to.Addr(), to.Port()) }) {
		return nil
	}
	return tool.Errorf(tool.Denied, "%s is not a public address; a person can list it, or its range, under tools.web.hosts in loop.yaml",
		to.Addr().Unmap())
}
