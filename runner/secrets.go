package runner

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

// knowSecrets returns a context that knows the secrets of the spec's checkout.
func (o Options) knowSecrets(ctx context.Context) context.Context {
	if o.Spec == nil {
		return ctx
	}
	return leak.Know(ctx, store.Checkout(o.Spec.Path), o.Config)
}

// Masking returns a writer that hides the secrets of the environment, and of the .env files here, in what is shown of a spec.
// It starts no program. It may hold back the end of a line until that is complete.
func Masking(ctx context.Context, w io.Writer) io.Writer {
	here, _ := os.Getwd()
	return &secrets.Writer{Mask: secrets.MaskOf(leak.KnowWithoutGit(ctx, here)), To: w}
}

// checkNoLeak is the last check before the branch moves. A task's work has been through
// earlier ones, so what this finds is in the spec's documents or in evidence.
func (r *run) checkNoLeak(ctx context.Context, from, to string) error {
	if from == "" {
		from = r.tips.head
	}
	leaks, err := leak.Since(ctx, r.repo, from, to)
	if len(leaks) > 0 {
		return fmt.Errorf("%s would get a secret: %s; take the value out, or write the variable's name in its place, and run again. "+
			"If it is no secret, commit it yourself", r.name.Branch(), leaks)
	}
	return err
}
