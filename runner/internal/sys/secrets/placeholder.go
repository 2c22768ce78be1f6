package secrets

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// A placeholder stands for a secret where that may have to be put back. It has only
// characters that mean nothing to a shell, so it leaves a command's words as they are.
const placeholderStart = "__loop_secret_"

var (
	placeholder = regexp.MustCompile(placeholderStart + `(\w+?)__`)
	notInName   = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

func placeholderFor(s Secret, taken map[string]bool) string {
	name := s.Name
	if s.Source != "" { // A variable of the same name may have another value.
		name = s.String()
	}
	start := placeholderStart + strings.Trim(notInName.ReplaceAllString(name, "_"), "_")
	text := start + "__"
	for n := 2; taken[text]; n++ {
		text = fmt.Sprintf("%s_%d__", start, n)
	}
	return text
}

// Named returns text with a placeholder that names each secret, such as __loop_secret_NPM_TOKEN__. [Restore] undoes that.
func (m Mask) Named(text string) string {
	masked, _ := m.replace(text, len(text), func(f *form) string { return f.placeholder })
	return masked
}

// BeforePlaceholder returns as much of a text as stands before its first placeholder, or else all of it.
func BeforePlaceholder(text string) string {
	before, _, _ := strings.Cut(text, placeholderStart)
	return before
}

// WithPlaceholders returns a mask that finds the placeholders of the secrets too.
func (m Mask) WithPlaceholders() Mask {
	forms := slices.Clone(m.forms)
	for _, f := range m.forms {
		forms = append(forms, form{f.placeholder, f.placeholder, f.secret})
	}
	return indexForms(forms)
}

// Restore puts the secrets back into a test command that is about to run. A command cannot
// get at an API key in this way, unless the settings spell that out in a command themselves.
func Restore(ctx context.Context, command string) (string, error) {
	if !strings.Contains(command, placeholderStart) {
		return command, nil
	}
	k := knowledgeOf(ctx)
	for _, f := range k.inventory().mask.forms {
		spelt := slices.ContainsFunc(k.more, func(s Secret) bool { return s.Source == Settings && slices.Contains(s.parts, f.text) })
		if spelt || f.secret.Source != "" || !k.isKey(f.secret.Name) {
			command = strings.ReplaceAll(command, f.placeholder, f.text)
		}
	}
	if m := placeholder.FindStringSubmatch(command); m != nil {
		return "", fmt.Errorf("a command needs the secret %s, which tests do not have here; set that variable, or use the settings that have it", m[1])
	}
	return command, nil
}

// Masked returns a copy of plain data with placeholders for the secrets in its strings. Values of other string types are codes, and stay.
func Masked[T any](m Mask, data T) T {
	if !m.IsEmpty() {
		m.maskValue(reflect.ValueOf(&data).Elem())
	}
	return data
}

// maskValue changes v, which is its own to change. It copies whatever v shares with others.
func (m Mask) maskValue(v reflect.Value) {
	copyOf := func(original reflect.Value) reflect.Value {
		c := reflect.New(original.Type()).Elem()
		c.Set(original)
		m.maskValue(c)
		return c
	}
	kind := v.Kind()
	switch {
	case !v.CanSet() || v.IsZero():
	case v.Type() == reflect.TypeFor[string]():
		v.SetString(m.Named(v.String()))
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte(m.Named(string(v.Bytes()))))
	case kind == reflect.Interface:
		v.Set(copyOf(v.Elem()))
	case kind == reflect.Pointer:
		v.Set(copyOf(v.Elem()).Addr())
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			m.maskValue(field)
		}
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		items := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(items, v)
		for i := range items.Len() {
			m.maskValue(items.Index(i))
		}
		v.Set(items)
	case kind == reflect.Map:
		entries := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			entries.SetMapIndex(copyOf(key), copyOf(value))
		}
		v.Set(entries)
	}
}
