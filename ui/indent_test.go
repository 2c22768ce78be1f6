package ui

import (
	"bytes"
	"encoding/json"
	"testing"

	"pgregory.net/rapid"
)

func anyJSON(depth int) *rapid.Generator[any] {
	text := rapid.StringOf(rapid.SampledFrom([]rune("a \\\"{}[],:\né")))
	values := []*rapid.Generator[any]{text.AsAny(), rapid.Int().AsAny(), rapid.Bool().AsAny()}
	if depth > 0 {
		inner := anyJSON(depth - 1)
		values = append(values, rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(text, inner, 0, 3).AsAny())
	}
	return rapid.OneOf(values...)
}

func TestIndenterAgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := anyJSON(3).Draw(t, "value")
		compact, _ := json.Marshal(value)
		want, _ := json.MarshalIndent(value, "", "  ")
		var got bytes.Buffer
		in := indenter{w: &got}
		cut := rapid.IntRange(0, len(compact)).Draw(t, "cut")
		_, _ = in.Write(compact[:cut])
		_, _ = in.Write(compact[cut:])
		if got.String() != string(want) {
			t.Fatalf("got\n%s\nwant\n%s", &got, want)
		}
	})
}
