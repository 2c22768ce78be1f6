// Package web is a run in a browser: a server with one page and the A2A endpoint, and that page as a file.
//
// It renders the run's state, and sends what a caller says to the run's inbox. It decides nothing.
package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/access"
	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui/a2a"
	"github.com/loop/loop/ui/internal/outlook"
)

// Options say what a server shows, and to whom.
type Options struct {
	Spec *specs.Spec
	// Reload, if set, reads the spec again, as a server outlives edits to it.
	Reload   func() (*specs.Spec, error)
	Send     func(context.Context, *specs.Spec, runner.Input) (runner.Reply, error)
	Commands []command.Command // The agent card and the page list these.
	RedGreen bool              // The settings require a red-green proof, so no code task can be completed by hand.
	Tokens   access.Tokens
	Public   *url.URL // Callers reach the server at this address, if it has a name or a proxy.
	Rate     int      // Each token may make this many requests a minute. The default is 600.
	Version  string
	Ready    func() // If set, this is called once the run has been read.
}

// errStopped ends the requests that are still open.
var errStopped = errors.New("the server has been stopped")

// Serve answers on a listener until ctx ends. It neither starts nor stops a run.
func Serve(ctx context.Context, l net.Listener, o Options) error {
	defer l.Close()
	f, err := outlook.OpenFeed(ctx, outlook.FeedSource{Spec: o.Spec, Reload: o.Reload, Send: o.Send})
	if err != nil {
		return err
	}
	defer f.Close()
	open, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	server := &http.Server{
		Handler:           handlerOf(f, l.Addr(), o),
		BaseContext:       func(net.Listener) context.Context { return open },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    32 << 10,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	var background sync.WaitGroup
	defer background.Wait()
	defer stop(errStopped)
	background.Go(func() { f.Follow(open) })
	background.Go(func() {
		select {
		case <-ctx.Done():
			stop(errStopped)
		case <-open.Done():
		}
		// The grace period lets input that is being answered finish.
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = server.Shutdown(grace)
		_ = server.Close()
	})
	if o.Ready != nil {
		o.Ready()
	}
	if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func handlerOf(f *outlook.Feed, at net.Addr, o Options) http.Handler {
	g := newGuard(at, o.Public, o.Tokens, cmp.Or(o.Rate, 600))
	card, calls := a2a.Handlers(f, o.Commands, o.Version, func(r *http.Request) string { return g.origin(r) + "/a2a" })
	p := &page{feed: f, commands: o.Commands, redGreen: o.RedGreen}

	g.public.Handle("GET /.well-known/agent-card.json", card)
	g.public.Handle("GET /{$}", static("text/html", indexPage))
	g.public.Handle("GET /page.css", static("text/css", styles))
	g.public.Handle("GET /page.js", static("text/javascript", script))

	g.private.Handle("POST /a2a", calls)
	g.private.HandleFunc("GET /api/run", p.serveRun)
	g.private.HandleFunc("GET /api/matrix", p.serveMatrix)
	g.private.HandleFunc("GET /api/tasks/{id}", p.serveTask)
	g.private.HandleFunc("POST /api/tasks/{id}", p.serveInput)
	return g
}
