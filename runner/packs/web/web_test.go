package web_test

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/loop/loop/runner/packs/web"
	"github.com/loop/loop/runner/tool"
)

// hello greets, or redirects to the parameter "to".
func hello(w http.ResponseWriter, r *http.Request) {
	if to := r.FormValue("to"); to != "" {
		http.Redirect(w, r, to, http.StatusFound)
		return
	}
	fmt.Fprintf(w, "hello %s, from %q", r.URL.Path, r.Referer())
}

func via(s *site, to string) string { return s.URL + "/?to=" + url.QueryEscape(to) }

func TestGetOverHTTPS(t *testing.T) {
	s := serve(t, secure, hello)
	policy := web.Policy{Hosts: []string{s.address()}}
	got := get(t.Context(), granted(t, policy, s), s.URL+"/a")
	if text := "200 " + s.URL + "/a (text/plain)\n\nhello /a, from \"\""; got != (tool.Result{Text: text, Untrusted: "web/get"}) {
		t.Errorf("got %+v", got)
	}
	want(t, get(t.Context(), granted(t, policy), s.URL), tool.Failed, "certificate")
}

func TestWhatIsDeniedIsNeverDialled(t *testing.T) {
	s := serve(t, plain, hello)
	listing := func(hosts ...string) web.Policy { return web.Policy{Hosts: hosts, Schemes: []string{"http"}} }
	for name, c := range map[string]struct {
		policy    web.Policy
		url, want string
	}{
		"zero policy":        {web.Policy{}, "https://" + s.address(), "list it under tools.web.hosts in loop.yaml"},
		"http by default":    {web.Policy{Hosts: []string{s.address()}}, s.URL, "tools.web.schemes"},
		"another name":       {listing("a.test", s.address()), s.named("b.test"), "the host b.test"},
		"another port":       {listing("127.0.0.1:1"), s.URL, "tools.web.hosts"},
		"loopback under *":   {listing("*"), s.URL, "127.0.0.1 is not a public address"},
		"a name of loopback": {listing("a.test"), s.named("a.test"), "127.0.0.1 is not a public address"},
		"loopback as IPv6":   {listing("*"), s.named("[::ffff:127.0.0.1]"), "127.0.0.1 is not a public address"},
		"credentials":        {open(s), s.named("me:secret@127.0.0.1"), "credentials"},
		"malformed policy":   {listing(s.address(), "a b"), s.URL, `"a b"`},
	} {
		t.Run(name, func(t *testing.T) { want(t, get(t.Context(), granted(t, c.policy), c.url), tool.Denied, c.want) })
	}
	want(t, get(t.Context(), granted(t, listing("a.test", "127.0.0.0/8")), s.named("a.test")), "", "hello")
	if n := s.connections.Load(); n != 1 {
		t.Errorf("%d connections, where one was allowed", n)
	}
}

func TestMalformedArguments(t *testing.T) {
	s := serve(t, plain, hello)
	set := granted(t, open(s))
	for _, target := range []string{"", "/a", s.address(), "http:a", "ftp://" + s.address(), s.URL + "/%zz", s.URL + "/\r\nA: b", s.named("é.test")} {
		want(t, get(t.Context(), set, target), tool.Invalid, "URL")
	}
	for _, arguments := range []string{`{}`, `{"url": 1}`, `{"url": "` + s.URL + `", "method": "POST"}`} {
		want(t, set.Call(t.Context(), "web/get", tool.Call{Arguments: []byte(arguments)}), tool.Invalid, "schema")
	}
}

func TestThePolicyHoldsForEveryRedirect(t *testing.T) {
	s := serve(t, secure, hello)
	unlisted := serve(t, secure, hello)
	unencrypted := serve(t, plain, hello)
	policy := web.Policy{Hosts: []string{s.address(), unencrypted.address(), "a.test"}, Redirects: 2}
	set := granted(t, policy, s)

	want(t, get(t.Context(), set, via(s, via(s, "/end"))), "", s.URL+"/end (text/plain)\n\nhello /end, from \"\"")
	for to, reason := range map[string]string{
		via(s, via(s, "/end")):         "tools.web.redirects",
		via(s, unlisted.URL):           "tools.web.hosts",
		unlisted.named("a.test"):       "not a public address",
		unencrypted.URL:                "tools.web.schemes",
		s.named("me:secret@127.0.0.1"): "credentials",
	} {
		want(t, get(t.Context(), set, via(s, to)), tool.Denied, reason)
	}
	if n := unlisted.connections.Load() + unencrypted.connections.Load(); n > 0 {
		t.Errorf("%d connections that were denied", n)
	}
	want(t, get(t.Context(), granted(t, open(s), s), via(s, "/end")), tool.Denied, "it redirects to "+s.URL+"/end")
}

// A process reads its proxy from the environment once, so the calls are made in a new one.
func TestTheEnvironmentsProxyIsNotUsed(t *testing.T) {
	if target := os.Getenv("TARGET_BEHIND_PROXY"); target != "" {
		want(t, get(t.Context(), granted(t, web.Policy{Hosts: []string{"a.test", "127.0.0.1"}, Schemes: []string{"http"}}), target), "", "hello")
		return
	}
	s := serve(t, plain, hello)
	proxy := serve(t, plain, hello)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	child.Env = append(child.Environ(), "TARGET_BEHIND_PROXY="+s.named("a.test"), "HTTP_PROXY="+proxy.URL, "NO_PROXY=", "no_proxy=")
	if out, err := child.CombinedOutput(); err != nil || s.connections.Load() != 1 || proxy.connections.Load() > 0 {
		t.Errorf("%v, with %d connections to the proxy:\n%s", err, proxy.connections.Load(), out)
	}
}

func TestSizeIsBoundedAfterDecompression(t *testing.T) {
	s := serve(t, plain, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		defer z.Close()
		for _, err := io.WriteString(z, strings.Repeat("z", 50_000)); err == nil && r.URL.Path == "/endless"; err = z.Flush() {
			_, _ = io.WriteString(z, strings.Repeat("z", 50_000))
		}
	})
	policy := open(s)
	policy.MaxBytes = 50_000
	for path, cut := range map[string]bool{"/exact": false, "/endless": true} {
		got := get(t.Context(), granted(t, policy), s.URL+path)
		if got.Code != "" || !strings.Contains(got.Text, "\n"+strings.Repeat("z", 50_000)) || len(got.Text) > 50_200 || strings.Contains(got.Text, "tools.web.max_bytes") != cut {
			t.Errorf("%s: %d bytes: %.200s", path, len(got.Text), got)
		}
	}
}

func TestOnlyTextIsReturned(t *testing.T) {
	for name, c := range map[string]struct {
		kind, encoding, body string
		status               int
		code                 tool.Code
		want                 string
	}{
		"JSON":           {"Application/Problem+JSON; charset=utf-8", "", "{}", 200, "", "{}"},
		"unlabelled":     {"", "", "words", 200, "", "words"},
		"an image":       {"image/png", "", "words", 200, tool.Failed, "not text"},
		"mislabelled":    {"text/plain", "", "a\x00b", 200, tool.Failed, "not text"},
		"other encoding": {"text/plain", "br", "words", 200, tool.Failed, "not text"},
		"broken gzip":    {"text/plain", "gzip", "these are plain words", 200, tool.Failed, "gzip"},
		"missing":        {"text/html", "", "no such page", 404, tool.Failed, "(text/html)\n\nno such page"},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, plain, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", c.kind)
				w.Header().Set("Content-Encoding", c.encoding)
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			})
			want(t, get(t.Context(), granted(t, open(s)), s.URL), c.code, c.want)
		})
	}
}

func TestAStalledBodyEndsWithTheCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := serve(t, plain, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		cancel()
		<-r.Context().Done()
	})
	want(t, get(ctx, granted(t, open(s)), s.URL), tool.Failed, "canceled")
}

func TestCallsRunSideBySide(t *testing.T) {
	const n = 8
	var arrived, callers sync.WaitGroup
	arrived.Add(n)
	s := serve(t, plain, func(w http.ResponseWriter, r *http.Request) {
		arrived.Done()
		arrived.Wait()
		hello(w, r)
	})
	set := granted(t, open(s))
	for i := range n {
		callers.Go(func() { want(t, get(t.Context(), set, fmt.Sprint(s.URL, "/", i)), "", fmt.Sprintf("hello /%d,", i)) })
		callers.Go(func() { want(t, get(t.Context(), set, s.named("a.test")), tool.Denied, "a.test") })
	}
	callers.Wait()
}
