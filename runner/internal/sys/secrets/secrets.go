// Package secrets says what a secret is, which variables are API keys, and takes the values of secrets out of text.
// For text that will be shared, it also takes out home paths and whatever only looks like a secret.
//
// A context carries what is known beyond the environment. The package must not read a repository or start a process.
package secrets

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

// A Secret is a named value, of which some or all must not be shown.
type Secret struct {
	Name string
	// Source is the file that has it, or [Settings]. It is "" for a variable of the environment.
	Source string

	whole string
	parts []string // Each gives the secret away by itself, as the password of a URL does.
}

// Settings is the source of a secret that is spelt out in loop's settings.
const Settings = "the settings"

// String names the secret, and shows nothing of its value.
func (s Secret) String() string {
	if s.Source == "" {
		return s.Name
	}
	return s.Name + " in " + s.Source
}

// knowledge is what a context knows. Only its cache ever changes.
type knowledge struct {
	keys   []string // The settings list these variables as API keys.
	more   []Secret
	public []string
	cache  atomic.Pointer[inventory]
}

// An inventory is the secrets of one environment.
type inventory struct {
	environ []string
	secrets []Secret
	mask    Mask
}

type knowledgeKey struct{}

var environmentOnly knowledge

func knowledgeOf(ctx context.Context) *knowledge {
	if k, ok := ctx.Value(knowledgeKey{}).(*knowledge); ok {
		return k
	}
	return &environmentOnly
}

func extend(ctx context.Context, keys []string, more []Secret, public []string) context.Context {
	k := knowledgeOf(ctx)
	return context.WithValue(ctx, knowledgeKey{}, &knowledge{
		keys:   slices.Concat(k.keys, keys),
		more:   slices.Concat(k.more, more),
		public: slices.Concat(k.public, public),
	})
}

// With returns a context in which more variables count as API keys than those with a usual name.
func With(ctx context.Context, keys []string) context.Context { return extend(ctx, keys, nil, nil) }

// Add returns a context that knows of more secrets than the environment has.
func Add(ctx context.Context, more []Secret) context.Context { return extend(ctx, nil, more, nil) }

// Except returns a context in which some of the [Values] do not count as secrets.
func Except(ctx context.Context, public []string) context.Context {
	return extend(ctx, nil, nil, public)
}

// Values returns each text that would give a secret away. None has a line break.
func Values(ctx context.Context) []string {
	var values []string
	for _, s := range knowledgeOf(ctx).inventory().secrets {
		values = append(values, s.parts...)
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// Variables returns, in order, the names of the environment's variables that hold a secret.
func Variables(ctx context.Context) []string {
	var names []string
	for _, s := range knowledgeOf(ctx).inventory().secrets {
		if s.Source == "" {
			names = append(names, s.Name)
		}
	}
	return names
}

// MaskOf returns the mask for all the secrets that are known.
func MaskOf(ctx context.Context) Mask { return knowledgeOf(ctx).inventory().mask }

func (k *knowledge) inventory() *inventory {
	environ := os.Environ()
	if last := k.cache.Load(); last != nil && slices.Equal(last.environ, environ) {
		return last
	}
	var all []Secret
	var words []string
	for _, variable := range slices.Sorted(slices.Values(environ)) {
		name, value, _ := strings.Cut(variable, "=")
		sign := signalOf(name)
		if slices.Contains(k.keys, name) {
			sign = max(sign, signalOfListed(name))
		}
		if sign > signalNone && isOrdinaryWord(value) {
			words = append(words, value)
		}
		all = append(all, Secret{Name: name, whole: strings.TrimSpace(value), parts: partsOf(name, value, sign)})
	}
	next := &inventory{environ: environ}
	for _, s := range append(all, k.more...) {
		s.parts = slices.DeleteFunc(slices.Clone(s.parts), func(part string) bool { return slices.Contains(k.public, part) })
		if len(s.parts) > 0 {
			next.secrets = append(next.secrets, s)
		}
	}
	next.mask = newMask(next.secrets)
	next.mask.words = words
	k.cache.Store(next)
	return next
}
