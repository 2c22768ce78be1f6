package proc

import "errors"

// ErrNobodyAsked is the refusal where there is no way to ask for consent.
var ErrNobodyAsked = errors.New("nobody has agreed to the commands that would run")

// AskConsent holds the rule that nothing runs unless a person has agreed to it.
// It shows the commands to ask, which returns nil to agree. A nil ask agrees to nothing.
func AskConsent[T any](ask func(T) error, commands T) error {
	if ask == nil {
		return ErrNobodyAsked
	}
	return ask(commands)
}
