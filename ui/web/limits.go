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

// maxOpenRequests bounds one caller's open requests, of which streams last long.
const maxOpenRequests = 128

// A rateLimiter holds each caller to a number of requests a minute, all of which may come at once.
type rateLimiter struct {
	perMinute int

	mu      sync.Mutex
	callers map[string]*allowance
	swept   time.Time
}

type allowance struct {
	*rate.Limiter
	open int
}

func newRateLimiter(perMinute int) *rateLimiter {
	return &rateLimiter{perMinute: perMinute, callers: map[string]*allowance{}}
}

// serve handles a request if the caller is within its limits, and otherwise answers with 429.
func (l *rateLimiter) serve(w http.ResponseWriter, caller string, serve func()) {
	a := l.acquire(caller)
	if a == nil {
		w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(60/float64(l.perMinute))))
		writeError(w, http.StatusTooManyRequests,
			"%s may make %d requests a minute, and %d at once; wait, or start the server with a higher --rate",
			caller, l.perMinute, maxOpenRequests)
		return
	}
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		a.open--
	}()
	serve()
}

func (l *rateLimiter) acquire(caller string) *allowance {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.swept) > time.Minute { // A caller with a full allowance need not be remembered.
		maps.DeleteFunc(l.callers, func(_ string, a *allowance) bool { return a.open == 0 && a.Tokens() >= float64(l.perMinute) })
		l.swept = time.Now()
	}
	a := l.callers[caller]
	if a == nil {
		a = &allowance{Limiter: rate.NewLimiter(rate.Limit(l.perMinute)/60, l.perMinute)}
		l.callers[caller] = a
	}
	if a.open >= maxOpenRequests || !a.Allow() {
		return nil
	}
	a.open++
	return a
}
