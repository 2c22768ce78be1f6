package web_test

import (
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/loop/loop/runner/packs/web"
)

// The addresses in this file are only ever compared.
const public = "1.2.3.4:443"

func allows(t *testing.T, hosts, target, resolved string) bool {
	t.Helper()
	policy := web.Policy{Hosts: strings.Fields(hosts)}
	u, err := url.Parse(target)
	if err != nil || policy.Check() != nil {
		t.Fatal(err, policy.Check())
	}
	return web.Judge(policy, u, netip.MustParseAddrPort(resolved)) == nil
}

func TestWhichHostsAnEntryCovers(t *testing.T) {
	for entry, c := range map[string]struct{ allowed, denied string }{
		"":               {"", "a.test 1.2.3.4"},
		"A.test":         {"a.test A.TEST. a.test:8443", "b.a.test ba.test a.test.b.test a.test.. a.test@b.test b.test/a.test 1.2.3.4"},
		"a.test:443":     {"a.test a.test:443 a.test:0443", "a.test:444 a.test:65979"},
		"*.a.test":       {"b.a.test c.b.a.test", "a.test ba.test .a.test é.a.test"},
		"*":              {"a.test 1.2.3.4 [2a00::1]", ":443 a.test:0"},
		"*:8443":         {"a.test:8443", "a.test"},
		"1.2.3.4":        {"1.2.3.4 [::ffff:1.2.3.4]", "1.2.3.5 a.test"},
		"1.2.3.0/24:443": {"1.2.3.9", "1.2.4.9 1.2.3.9:80"},
		"2a00::1":        {"[2a00::1]:8", "[2a00::2] [2a00::1%25eth0]"},
		"[2a00::1]":      {"[2a00::1]:8", "[2a00::2]"},
		"[2a00::/16]:8":  {"[2a00::1]:8", "[2a00::1]"},
	} {
		for want, hosts := range map[bool]string{true: c.allowed, false: c.denied} {
			for host := range strings.FieldsSeq(hosts) {
				if allows(t, entry, "https://"+host, public) != want {
					t.Errorf("%q allows %s: want %t", entry, host, want)
				}
			}
		}
	}
}

func TestWhichAddressesANameMayHave(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `1.2.3.4 100.63.255.255 100.128.0.0 172.32.0.1 198.20.0.1 223.255.255.254 2a00::1 2001:200::1 ::ffff:1.2.3.4 64:ff9b::1.2.3.4`,
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 168.63.129.16 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.9
			192.0.2.1 192.88.99.1 192.168.0.1 198.19.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
			:: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1::1 3fff::1
			fc00::1 fd00::1 fe80::1 fe80::1%eth0 2a00::1%eth0 fec0::1 ff02::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if allows(t, "*", "https://a.test", netip.AddrPortFrom(netip.MustParseAddr(address), 443).String()) != want {
				t.Errorf("%s: want %t", address, want)
			}
		}
	}
}

func TestASpecialAddressCanBeListed(t *testing.T) {
	for hosts, want := range map[string]bool{
		"a.test 10.0.0.1": true, "a.test 10.0.0.0/8": true, "a.test 10.0.0.1:443": true, "a.test ::ffff:10.0.0.1": true,
		"a.test": false, "a.test 10.0.0.2": false, "a.test 10.0.0.1:80": false, "10.0.0.1": false,
	} {
		if allows(t, hosts, "https://a.test", "10.0.0.1:443") != want {
			t.Errorf("%s: want %t", hosts, want)
		}
	}
}

func TestAMalformedPolicyIsReported(t *testing.T) {
	check := func(p web.Policy, key string) {
		if err := p.Check(); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%+v: got %v", p, err)
		}
	}
	for _, host := range []string{"", "https://a.test", "a.test/docs", "a.*.test", "*a.test", "a.test:", "a.test:0", "a.test:65536", "10.0.0.0/33", "me@a.test", "fe80::1%eth0"} {
		check(web.Policy{Hosts: []string{host}}, "tools.web.hosts")
	}
	check(web.Policy{Schemes: []string{"ftp"}}, "tools.web.schemes")
	check(web.Policy{Redirects: -1}, "tools.web.redirects")
	check(web.Policy{MaxBytes: -1}, "tools.web.max_bytes")
	check(web.Policy{MaxBytes: 1 << 40}, "tools.web.max_bytes")
}
