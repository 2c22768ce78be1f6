package web_test

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/loop/loop/runner/packs/web"
	"github.com/loop/loop/runner/tool"
)

// A site is a server on loopback.
type site struct {
	*httptest.Server
	connections atomic.Int64
}

func serve(t *testing.T, start func(*httptest.Server), handler http.HandlerFunc) *site {
	t.Helper()
	s := &site{Server: httptest.NewUnstartedServer(handler)}
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	start(s.Server)
	t.Cleanup(s.Close)
	return s
}

var plain, secure = (*httptest.Server).Start, (*httptest.Server).StartTLS

func (s *site) address() string { return s.Listener.Addr().String() }

// named returns the site's URL with a name in place of its address.
func (s *site) named(name string) string { return strings.Replace(s.URL, "127.0.0.1", name, 1) }

// open returns a policy that allows the sites, by address.
func open(sites ...*site) web.Policy {
	p := web.Policy{Schemes: []string{"http", "https"}}
	for _, s := range sites {
		p.Hosts = append(p.Hosts, s.address())
	}
	return p
}

// loopbackResolver answers in memory that every name is 127.0.0.1.
var loopbackResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	go func() {
		defer server.Close()
		var size uint16
		_ = binary.Read(server, binary.BigEndian, &size)
		query, _ := io.ReadAll(io.LimitReader(server, int64(size)))
		var m dnsmessage.Message
		if m.Unpack(query) != nil {
			return
		}
		m.Response, m.Authoritative = true, true
		if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
			m.Answers = []dnsmessage.Resource{{
				Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class},
				Body:   &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}},
			}}
		}
		answer, _ := m.Pack()
		_, _ = server.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
	}()
	return client, nil
}}

// granted returns the pack's tools. They trust the certificates of the sites.
func granted(t *testing.T, p web.Policy, trusted ...*site) *tool.Set {
	t.Helper()
	var trust *tls.Config
	for _, s := range trusted {
		trust = s.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	}
	var r tool.Registry
	if err := r.Load(web.PackWith(p, loopbackResolver, trust)); err != nil {
		t.Fatal(err)
	}
	set, err := r.Grant(t.Context(), tool.Grants{"web"})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func get(ctx context.Context, set *tool.Set, url string) tool.Result {
	arguments, _ := json.Marshal(map[string]string{"url": url})
	return set.Call(ctx, "web_get", tool.Call{Arguments: arguments})
}

func want(t *testing.T, got tool.Result, code tool.Code, part string) {
	t.Helper()
	if got.Code != code || !strings.Contains(got.Text, part) {
		t.Errorf("got %.300s\nwant code %q, and %q", got, code, part)
	}
}
