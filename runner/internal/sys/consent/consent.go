// Package consent holds the rule that nothing runs unless a person has agreed to it.
// It does not know how a person is asked, or where the answer is kept.
package consent

import "errors"

// ErrNobodyAsked is the refusal where there is no way to ask.
var ErrNobodyAsked = errors.New("nobody has agreed to the commands that would run")

// Ask shows the commands to ask, which returns nil to agree. A nil ask agrees to nothing.
func Ask[T any](ask func(T) error, commands T) error {
	if ask == nil {
		return ErrNobodyAsked
	}
	return ask(commands)
}
