package outlook

import (
	"context"
	"errors"
	"fmt"

	"github.com/loop/loop/runner/app/access"
)

type callerKey struct{}

// WithCaller returns the context of a request that has shown a token.
func WithCaller(ctx context.Context, t access.Token) context.Context {
	return context.WithValue(ctx, callerKey{}, t)
}

// Caller returns the token of a request. A request without a token has no role.
func Caller(ctx context.Context) access.Token {
	t, _ := ctx.Value(callerKey{}).(access.Token)
	return t
}

// ErrReadOnly refuses the input of a caller who may only read.
var ErrReadOnly = errors.New("only a participant can send, approve, complete or cancel")

// MaySend returns an error if the caller may only read. It is the one place where a token's role is enforced.
func MaySend(ctx context.Context) error {
	if t := Caller(ctx); t.Role != access.Participant {
		return fmt.Errorf("the token %q is a %s's: %w", t.Name, t.Role, ErrReadOnly)
	}
	return nil
}
