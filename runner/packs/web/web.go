// Package web is the pack with which a model reads text from the web, as far as a [Policy] allows.
//
// It knows nothing of the workspace, and sends nothing but the URL: no cookie, credential or referrer.
package web

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"syscall"

	"github.com/loop/loop/runner/tool"
)

// Pack returns the pack "web", whose one tool is "web/get".
func Pack(p Policy) tool.Pack { return pack(p, nil, nil) }

type getArguments struct {
	URL string `json:"url" jsonschema:"the whole URL, with its scheme"`
}

// pack uses the system's resolver and certificates where it is given nil.
func pack(p Policy, resolver *net.Resolver, trust *tls.Config) tool.Pack {
	g, malformed := p.guard()
	client := g.client(resolver, trust)
	const framing = 4 << 10 // This leaves room for the lines around a body.
	get := tool.Typed(tool.Tool{
		ID:          "web/get",
		Description: "Fetch a URL with HTTP GET, and return its text. Allowed hosts: " + cmp.Or(strings.Join(p.Hosts, ", "), "none") + ".",
		Effect:      tool.Reads,
		MaxOutput:   int(g.maxBytes) + framing,
		Untrusted:   true,
	}, func(ctx context.Context, _ tool.Call, a getArguments) (string, error) {
		if malformed != nil {
			return "", tool.Errorf(tool.Denied, "%w", malformed)
		}
		return g.get(ctx, client, a.URL)
	})
	return tool.Pack{ID: "web", Vendor: tool.Loop, Description: "Read text from the hosts that are listed", Tools: []tool.Tool{get}}
}

// client judges each address as it is dialled, so a name cannot change its meaning after the check.
// For the same reason it has no proxy.
func (g guard) client(resolver *net.Resolver, trust *tls.Config) *http.Client {
	dialer := net.Dialer{Resolver: resolver, Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return g.checkAddress(to)
	}}
	return &http.Client{
		Transport: &http.Transport{
			DialContext: dialer.DialContext, TLSClientConfig: trust, DisableKeepAlives: true, MaxResponseHeaderBytes: 256 << 10,
		},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			next.Header.Del("Referer")
			return g.checkRedirect(next.URL, len(via))
		},
	}
}

func (g guard) get(ctx context.Context, client *http.Client, target string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return "", errURL
	}
	if err := g.checkURL(request.URL); err != nil {
		return "", err
	}
	request.Header.Set("User-Agent", "loop")
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // This drops the URL, which the caller knows.
	}
	if err != nil {
		return "", err
	}
	defer response.Body.Close()

	page, err := render(response, g.maxBytes)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = errors.New("the server did not return the page")
	}
	return page, err
}

// textual matches the media types that may hold text. Source files are often served with none, or as an octet-stream.
var textual = regexp.MustCompile(`^$|^text/|[/+](x-)?((nd)?json|xml|yaml|toml|javascript|sh|sql|octet-stream)$`)

var errNotText = errors.New("the body is not text")

// render returns a line about a response, and the start of its body.
func render(response *http.Response, maxBytes int64) (string, error) {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	heading := fmt.Sprintf("%d %.2000s (%.100s)", response.StatusCode, response.Request.URL, cmp.Or(kind, "no type"))
	// The transport has undone gzip, which is all that it asks for.
	if encoding := response.Header.Get("Content-Encoding"); !textual.MatchString(kind) || encoding != "" && encoding != "identity" {
		return heading, errNotText
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	switch {
	case err != nil:
		return heading, err
	case bytes.IndexByte(body, 0) >= 0:
		return heading, errNotText
	case int64(len(body)) > maxBytes:
		return fmt.Sprintf("%s\n\n%s\n[only the first %d bytes; see tools.web.max_bytes in loop.yaml]", heading, body[:maxBytes], maxBytes), nil
	}
	return fmt.Sprintf("%s\n\n%s", heading, body), nil
}
