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
	fmt.Fprint(os.Stderr, "Run them? [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr)
		return ctx.Err()
	case word := <-answer:
		if word != "y" && word != "yes" {
			return errors.New("not agreed, so nothing was run")
		}
		return nil
	}
}
