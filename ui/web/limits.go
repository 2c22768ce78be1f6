package web

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// mostAtOnce bounds one caller's open requests, of which streams last long.
const mostAtOnce = 128

// limits hold each caller to a number of requests a minute, all of which may come at once.
type limits struct {
	perMinute int

	mu      sync.Mutex
	callers map[string]*allowance
	swept   time.Time
}

type allowance struct {
	*rate.Limiter
	open int
}

func newLimits(perMinute int) *limits {
	return &limits{perMinute: perMinute, callers: map[string]*allowance{}}
}

// within calls serve, or else answers with 429.
func (l *limits) within(w http.ResponseWriter, caller string, serve func()) {
	a := l.enter(caller)
	if a == nil {
		w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(60/float64(l.perMinute))))
		fail(w, http.StatusTooManyRequests, "%s may make %d requests a minute, and %d at once; wait, or start the server with a higher --rate", caller, l.perMinute, mostAtOnce)
		return
	}
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		a.open--
	}()
	serve()
}

func (l *limits) enter(caller string) *allowance {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.swept) > time.Minute { // a full allowance is as good as none
		maps.DeleteFunc(l.callers, func(_ string, a *allowance) bool { return a.open == 0 && a.Tokens() >= float64(l.perMinute) })
		l.swept = time.Now()
	}
	a := l.callers[caller]
	if a == nil {
		a = &allowance{Limiter: rate.NewLimiter(rate.Limit(l.perMinute)/60, l.perMinute)}
		l.callers[caller] = a
	}
	if a.open >= mostAtOnce || !a.Allow() {
		return nil
	}
	a.open++
	return a
}
