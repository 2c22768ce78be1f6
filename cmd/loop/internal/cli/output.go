package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/ui"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func printerFor(f *os.File) ui.Printer {
	width, _, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return ui.Printer{W: f}
	}
	return ui.Printer{W: f, Width: width, Colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// masked returns a printer for text that comes straight from a spec, where someone may have typed a secret.
func masked(ctx context.Context, p ui.Printer) ui.Printer {
	p.W = runner.Masking(ctx, p.W)
	return p
}

// An enumFlag is a flag that takes one of a few words. The first is the default.
type enumFlag struct {
	value   string
	allowed []string
}

func formatFlag(cmd *cobra.Command, allowed ...string) *enumFlag {
	c := &enumFlag{allowed[0], allowed}
	cmd.Flags().Var(c, "format", "one of "+strings.Join(allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func (c *enumFlag) String() string { return c.value }

func (c *enumFlag) Type() string { return "FORMAT" }

func (c *enumFlag) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}
