package forge

import (
	"errors"
	"time"
)

// A Code says in what way a request failed. More may be added.
type Code string

// The codes. With any but Unknown, nothing has changed.
const (
	NotFound    Code = "not-found" // The object does not exist, or is hidden from the token.
	Denied      Code = "denied"
	Invalid     Code = "invalid"
	Conflict    Code = "conflict" // Things are not as the request expected.
	RateLimited Code = "rate-limited"
	Unknown     Code = "unknown" // It is not known whether the request took effect.
	Failed      Code = "failed"  // The request failed in any other way.
)

// An Error is a request that failed.
type Error struct {
	Code    Code
	Message string
	Reset   time.Time // A rate limit ends at this time.
}

func (e *Error) Error() string { return e.Message }

// CodeOf returns an error's code: "" for nil, and [Failed] for one that is no [*Error].
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	if err != nil {
		return Failed
	}
	return ""
}
