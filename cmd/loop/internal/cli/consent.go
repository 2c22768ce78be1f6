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

func askConsent(ctx context.Context, commands []runner.Command, yes bool) error {
	printerFor(os.Stderr).Commands(commands)
	fmt.Fprintln(os.Stderr)
	if yes {
		return nil
	}
	if !isTerminal(os.Stdin) {
		return errors.New("there is no terminal to ask on, so nothing was run; pass --yes to agree to these commands")
	}
	agreed, err := confirm(ctx, "Run them?")
	if err == nil && !agreed {
		return errors.New("not agreed, so nothing was run")
	}
	return err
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
