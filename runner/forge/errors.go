package forge

import (
	"errors"
	"time"
)

// A Code says in what way a request failed. More may be added.
type Code string

// The codes. With any but Unknown, nothing has changed.
const (
	NotFound    Code = "not-found" // or hidden from the token
	Denied      Code = "denied"
	Invalid     Code = "invalid"
	Conflict    Code = "conflict" // things are not as the request expected
	RateLimited Code = "rate-limited"
	Unknown     Code = "unknown" // whether it took effect
	Failed      Code = "failed"  // in any other way
)

// An Error is a request that failed.
type Error struct {
	Code    Code
	Message string
	Reset   time.Time // when a rate limit ends
}

func (e *Error) Error() string { return e.Message }

// CodeOf returns an error's code: "" for nil, and [Failed] for one that is no [*Error].
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	} else if err != nil {
		return Failed
	}
	return ""
}
