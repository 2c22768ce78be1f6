package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/loop/loop/runner/app/access"
	"github.com/loop/loop/ui/internal/outlook"
)

// maxBodyBytes has room for the longest input, with JSON's usual escapes.
const maxBodyBytes = 256 << 10

// A guard stands before every route. Whatever is not among the public ones needs a token, even to be told that it is not there.
type guard struct {
	public, private http.ServeMux

	tokens   access.Tokens
	address  *url.URL // This is the server's public address, or nil.
	loopback bool
	machine  string
	limits   *rateLimiter
}

func newGuard(at net.Addr, address *url.URL, tokens access.Tokens, rate int) *guard {
	listens, _ := netip.ParseAddrPort(at.String())
	machine, _ := os.Hostname()
	return &guard{tokens: tokens, address: address, loopback: listens.Addr().IsLoopback(), machine: machine, limits: newRateLimiter(rate)}
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", policy("'self'", "'self'")+"; connect-src 'self'; frame-ancestors 'none'")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
	if r.ContentLength != 0 { // Even a refusal waits for the body.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(30 * time.Second))
	}
	if !g.isOwnHost(r.Host) {
		writeError(w, http.StatusForbidden, "this server does not answer as %.100q; to have it do so, start it with --url", r.Host)
		return
	}
	if origin := r.Header.Get("Origin"); origin != "" && !g.isOwnOrigin(origin, r) {
		writeError(w, http.StatusForbidden, "a page of %.100q may not call this server; if that is a proxy's address, start the server with --url",
			origin)
		return
	}
	from, _, _ := net.SplitHostPort(r.RemoteAddr)
	if _, route := g.public.Handler(r); route != "" {
		g.limits.serve(w, "anyone at "+from, func() { g.public.ServeHTTP(w, r) })
		return
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token, err := g.tokens.Check(secret)
	switch {
	case !strings.EqualFold(scheme, "Bearer"), errors.Is(err, access.ErrUnknown):
		// Callers without a token have a limit of their own, so that they use up nobody else's.
		g.limits.serve(w, "strangers at "+from, func() {
			h.Set("WWW-Authenticate", `Bearer realm="loop"`)
			writeError(w, http.StatusUnauthorized, `this needs a valid token, as "Authorization: Bearer TOKEN"; "loop token add" makes one`)
		})
	case err != nil:
		writeError(w, http.StatusInternalServerError, `the tokens cannot be read; "loop token list" on the server says why`)
	default:
		g.limits.serve(w, "the token "+token.Name, func() { g.serveAuthorized(w, r, token, secret) })
	}
}

// serveAuthorized reads the body, and serves a request for as long as its token holds.
func (g *guard) serveAuthorized(w http.ResponseWriter, r *http.Request, token access.Token, secret string) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		writeError(w, http.StatusRequestEntityTooLarge, "a request may have %d KB at most", maxBodyBytes>>10)
		return
	}
	if err != nil {
		writeError(w, http.StatusBadRequest, "the request did not arrive whole")
		return
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{}) // The deadline would otherwise end a stream.
	ctx, cancel := context.WithCancelCause(outlook.WithCaller(r.Context(), token))
	defer cancel(nil)
	go func() {
		for wait(ctx, nil, time.Second) {
			if _, err := g.tokens.Check(secret); errors.Is(err, access.ErrUnknown) {
				cancel(err)
			}
		}
	}()
	r = r.WithContext(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))
	g.private.ServeHTTP(w, r)
}

// isOwnHost refuses any name that a stranger's DNS could point here. The port may be any, since a tunnel has its own.
func (g *guard) isOwnHost(host string) bool {
	name := strings.TrimSuffix((&url.URL{Host: host}).Hostname(), ".")
	if g.address != nil && strings.EqualFold(name, g.address.Hostname()) {
		return true
	}
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.IsLoopback() || !g.loopback
	}
	isMachine := name != "" && strings.EqualFold(name, g.machine)
	return strings.EqualFold(name, "localhost") || !g.loopback && isMachine
}

// isOwnOrigin does not take the public name without its TLS.
func (g *guard) isOwnOrigin(origin string, r *http.Request) bool {
	direct := g.address == nil || !strings.EqualFold(r.Host, g.address.Host)
	return strings.EqualFold(origin, g.origin(r)) || direct && strings.EqualFold(origin, "http://"+r.Host)
}

// origin returns the address at which callers are to find the server. A proxy may have put its own into the request.
func (g *guard) origin(r *http.Request) string {
	if g.address != nil {
		return g.address.String()
	}
	return "http://" + r.Host
}

// wait blocks until a change or a timeout, and reports whether ctx is still alive.
func wait(ctx context.Context, changed <-chan struct{}, timeout time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-changed:
	case <-time.After(timeout):
	}
	return ctx.Err() == nil
}

func writeError(w http.ResponseWriter, status int, format string, args ...any) {
	writeJSON(w, status, map[string]string{"error": fmt.Sprintf(format, args...)})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}
