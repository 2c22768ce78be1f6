package agent

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ErrSpent says that a turn stopped because it had spent what it was allowed.
var ErrSpent = errors.New("the turn has spent its allowance")

// A Cause is why an agent can take no turn.
type Cause string

// The causes. They are read from structured events only, and never from what a model says.
const (
	RateLimit Cause = "rate limit"
	Outage    Cause = "outage"
	Login     Cause = "login" // this covers a refused key and an account without credit; waiting does not help
)

// Unavailable is the error of a turn that the agent's provider refused.
type Unavailable struct {
	Cause  Cause
	Until  time.Time // when the provider says that the agent is available again; zero if unknown
	Detail string    // one line, in the provider's words
	Remedy string    // what a person must do, if the cause is Login
}

func (u *Unavailable) Error() string { return string(u.Cause) + ": " + u.Detail }

func isUnavailable(err error) bool {
	_, ok := errors.AsType[*Unavailable](err)
	return ok
}

// causeOf returns what an HTTP status says of a provider, or "" if the request itself is at fault.
func causeOf(status int) Cause {
	switch {
	case status == 429:
		return RateLimit
	case status == 408, status >= 500 && status <= 599:
		return Outage
	case status >= 401 && status <= 403:
		return Login
	}
	return ""
}

// These match what providers say in the body of an error, and not in its status.
var (
	noAccount = regexp.MustCompile(`API_KEY_INVALID|insufficient_quota|credit balance is too low`)
	retryIn   = regexp.MustCompile(`retry (?:after|in) ([\d.]+)s`)
)

// providerFault returns the fault in a provider's error, or nil.
func providerFault(status int, body string) *Unavailable {
	u := &Unavailable{Cause: causeOf(status), Detail: oneLine(body)}
	if (status == 400 || status == 429) && noAccount.MatchString(body) {
		u.Cause = Login
	}
	if m := retryIn.FindStringSubmatch(body); m != nil {
		seconds, _ := strconv.ParseFloat(m[1], 64)
		u.Until = timeAfter(seconds)
	}
	if u.Cause == "" {
		return nil
	}
	return u
}

// now is replaced by tests.
var now = time.Now

// timeAfter returns when a wait of some seconds ends, or the zero time if there is nothing to wait for.
func timeAfter(seconds float64) time.Time {
	const year = 365 * 24 * 60 * 60 // A far longer wait would overflow a Duration.
	if seconds <= 0 {
		return time.Time{}
	}
	return now().Add(time.Duration(min(seconds, year) * float64(time.Second)))
}

func oneLine(text string) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}
