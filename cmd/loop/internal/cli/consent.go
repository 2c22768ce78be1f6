package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/loop/loop/runner"
)

// A consentPrompt is a yes-or-no question before something that cannot be taken back.
type consentPrompt struct {
	hint       string // The hint, if any, is printed before the question.
	question   string
	noTerminal string // This is the error where nobody can be asked.
	refused    string // This is the error where the answer is no.
}

// ask returns nil if --yes was passed, or if the person at the terminal agrees.
func (p consentPrompt) ask(ctx context.Context, yes bool) error {
	if yes {
		return nil
	}
	if !isTerminal(os.Stdin) {
		return errors.New(p.noTerminal)
	}
	if p.hint != "" {
		printerFor(os.Stderr).Message(p.hint)
	}
	agreed, err := confirm(ctx, p.question)
	if err == nil && !agreed {
		return errors.New(p.refused)
	}
	return err
}

// askConsent shows commands, and asks whether they may run.
func askConsent(ctx context.Context, commands []runner.Command, yes bool) error {
	printerFor(os.Stderr).Commands(commands)
	fmt.Fprintln(os.Stderr)
	return consentPrompt{
		question:   "Run them?",
		noTerminal: "there is no terminal to ask on, so nothing was run; pass --yes to agree to these commands",
		refused:    "not agreed, so nothing was run",
	}.ask(ctx, yes)
}

// askTokenConsent asks whether the token in a variable may go to a forge that the user's own settings do not name.
func askTokenConsent(ctx context.Context, variable, url string, yes bool) error {
	printerFor(os.Stderr).Message(fmt.Sprintf("The token in %s would go to %s, which your own settings do not say.", variable, url))
	remedy := fmt.Sprintf("To agree for good, add this to your own loop/config.yaml:\n  forge: {url: %q, token: %s}", url, variable)
	return consentPrompt{
		hint:       remedy,
		question:   "Send it?",
		noTerminal: "there is no terminal to ask on, so nothing was sent; pass --yes to agree. " + remedy,
		refused:    "not agreed, so nothing was sent",
	}.ask(ctx, yes)
}

// commandsWithoutSource returns texts as commands for askConsent, where there is no source to show beside them.
func commandsWithoutSource(texts []string) []runner.Command {
	commands := make([]runner.Command, len(texts))
	for i, text := range texts {
		commands[i].Text = text
	}
	return commands
}

// confirm asks a question on the terminal.
func confirm(ctx context.Context, question string) (bool, error) {
	fmt.Fprint(os.Stderr, question+" [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr)
		return false, ctx.Err()
	case word := <-answer:
		return word == "y" || word == "yes", nil
	}
}
