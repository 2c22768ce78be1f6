package web

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A hostRule is one entry of [Policy.Hosts]. It has a name or addresses.
type hostRule struct {
	name      string // The name may be "*", or begin with "*.".
	addresses netip.Prefix
	port      uint16 // Zero covers any port.
}

// hostName admits only ASCII: the HTTP client would turn any other name into one that was never judged.
var hostName = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

// canonical lowers only ASCII's letters, so that no other becomes one of them.
func canonical(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, strings.TrimSuffix(name, "."))
}

func parsePort(text string) (uint16, bool) {
	port, err := strconv.ParseUint(text, 10, 16)
	return uint16(port), err == nil && port > 0
}

func parseHostRule(entry string) (r hostRule, ok bool) {
	host, port, err := net.SplitHostPort(entry)
	if err != nil {
		host = strings.Trim(entry, "[]")
	} else {
		r.port, ok = parsePort(port)
		if !ok {
			return r, false
		}
	}
	if address, err := netip.ParseAddr(host); err == nil {
		r.addresses = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
		return r, address.Zone() == ""
	}
	r.addresses, err = netip.ParsePrefix(host)
	if err == nil {
		return r, true
	}
	r.name = canonical(host)
	return r, r.name == "*" || hostName.MatchString(strings.TrimPrefix(r.name, "*."))
}

func (r hostRule) coversName(name string, port uint16) bool {
	suffix, wild := strings.CutPrefix(r.name, "*")
	matches := name == r.name || wild && strings.HasSuffix(name, suffix)
	return matches && r.coversPort(port)
}

func (r hostRule) coversAddress(address netip.Addr, port uint16) bool {
	return r.coversPort(port) && r.addresses.Contains(address.Unmap())
}

func (r hostRule) coversPort(port uint16) bool { return r.port == 0 || r.port == port }

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")

	// reservedRanges are the ranges that pass for global unicast, are not private, and are not part of the web.
	reservedRanges = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // this network
		netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT, and many VPNs
		netip.MustParsePrefix("168.63.129.16/32"), // the host of an Azure machine
		netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
		netip.MustParsePrefix("192.0.2.0/24"),     // documentation
		netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
		netip.MustParsePrefix("198.18.0.0/15"),    // benchmarks
		netip.MustParsePrefix("198.51.100.0/24"),  // documentation
		netip.MustParsePrefix("203.0.113.0/24"),   // documentation
		netip.MustParsePrefix("240.0.0.0/4"),      // reserved
		netip.MustParsePrefix("2001::/23"),        // protocol assignments, with Teredo
		netip.MustParsePrefix("2001:db8::/32"),    // documentation
		netip.MustParsePrefix("2002::/16"),        // 6to4, which can wrap any IPv4 address
		netip.MustParsePrefix("3fff::/20"),        // documentation
	}
)

// isPublic reports whether an address is one of the internet at large.
func isPublic(a netip.Addr) bool {
	a = a.Unmap()
	if nat64.Contains(a) {
		a = netip.AddrFrom4([4]byte(a.AsSlice()[12:]))
	}
	if !a.IsGlobalUnicast() || a.IsPrivate() {
		return false
	}
	if !a.Is4() && !globalIPv6.Contains(a) {
		return false
	}
	return !slices.ContainsFunc(reservedRanges, func(p netip.Prefix) bool { return p.Contains(a) })
}
