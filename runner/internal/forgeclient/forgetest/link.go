package forgetest

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
)

// A Fault is what a [Link] does to a request.
type Fault int

// The faults.
const (
	LoseReply   Fault = iota + 1 // The forge takes the request, and the connection breaks.
	LoseRequest                  // The connection breaks before the forge gets the request.
	BadGateway                   // The forge takes the request, and a gateway answers 502.
	Pass                         // Nothing goes wrong.
)

// A Link is a network between a client and a forge, which breaks when it is told to.
type Link struct {
	*httptest.Server
	mu     sync.Mutex
	faults []Fault
	writes int
}

// NewLink starts a link to the forge at an address.
func NewLink(to string) *Link {
	l := &Link{}
	target, _ := url.Parse(to)
	proxy := httputil.NewSingleHostReverseProxy(target)
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fault := l.next(r)
		if fault == LoseReply || fault == BadGateway {
			reply := httptest.NewRecorder()
			proxy.ServeHTTP(reply, r)
			if reply.Code == http.StatusMethodNotAllowed { // Gitea is not ready to merge, so the fault is the next try's.
				l.Break(fault)
				http.Error(w, reply.Body.String(), reply.Code)
				return
			}
		}
		switch fault {
		case Pass:
			proxy.ServeHTTP(w, r)
		case BadGateway:
			http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
		default:
			panic(http.ErrAbortHandler)
		}
	}))
	return l
}

// Break gives the faults to the next write, and to the requests that follow it.
func (l *Link) Break(faults ...Fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.faults = faults
	l.writes = 0
}

// Writes counts the writes that were sent since the last Break.
func (l *Link) Writes() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.writes
}

func (l *Link) next(r *http.Request) (fault Fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/graphql") {
		l.writes++
	}
	if l.writes == 0 || len(l.faults) == 0 {
		return Pass
	}
	fault = l.faults[0]
	l.faults = l.faults[1:]
	return fault
}
