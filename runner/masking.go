package runner

import (
	"context"
	"io"
	"os"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

// withSecrets returns a context that knows the secrets of the spec's checkout.
func (o Options) withSecrets(ctx context.Context) context.Context {
	if o.Spec == nil {
		return ctx
	}
	return leak.WithSecrets(ctx, store.Checkout(o.Spec.Path), o.Config)
}

// Masking returns a writer that hides the secrets of the environment, and of the .env files here, in what is shown of a spec.
// It starts no program. It may hold back the end of a line until that is complete.
func Masking(ctx context.Context, w io.Writer) io.Writer {
	here, _ := os.Getwd()
	return &secrets.Writer{Mask: secrets.MaskOf(leak.WithSecretsWithoutGit(ctx, here)), To: w}
}
