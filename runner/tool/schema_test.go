package tool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/loop/loop/runner/tool"
)

func TestSchemasAreClosed(t *testing.T) {
	const named = `"properties": {"a": {"type": "integer"}}`
	for name, c := range map[string]struct{ schema, fits, misfit string }{
		"empty":           {``, `{}`, `{"a": 1}`},
		"plain":           {`,` + named, `{"a": 1}`, `{"a": 1, "A": 2}`},
		"composed":        {`, "allOf": [{` + named + `}]`, `{"a": 1}`, `{"b": 1}`},
		"conditional":     {`, "if": {}, "then": {` + named + `}`, `{"a": 1}`, `{"b": 1}`},
		"referring":       {`, "$ref": "#/$defs/a~1b", "$defs": {"a/b": {` + named + `}}`, `{"a": 1}`, `{"b": 1}`},
		"recursive":       {`, "properties": {"a": {"anyOf": [{"$ref": "#"}]}}`, `{"a": {"a": {}}}`, `{"a": {"b": {}}}`},
		"others are told": {`, "additionalProperties": {"type": "string"}`, `{"b": "x"}`, `{"b": 1}`},
		"the rest is":     {`, "unevaluatedProperties": {"type": "string"}`, `{"b": "x"}`, `{"b": 1}`},
		"draft 7":         {`, "$schema": "http://json-schema.org/draft-07/schema#",` + named, `{"a": 1}`, `{"b": 1}`},
		"another draft":   {`, "$schema": "https://json-schema.org/draft/2019-09/schema",` + named, `{"a": 1}`, `{"b": 1}`},
	} {
		t.Run(name, func(t *testing.T) {
			set := only(t, echo("a/b", taking(`{"type": "object"`+c.schema+`}`)))
			if got := call(t, set, c.fits); got.Code != "" {
				t.Errorf("%s: %s", c.fits, got)
			}
			if got := call(t, set, c.misfit); got.Code != tool.Invalid {
				t.Errorf("%s: %s", c.misfit, got)
			}
		})
	}
}

func TestTheOfferedSchemaIsTheClosedOne(t *testing.T) {
	const want = `{"type":"object","properties":{},"additionalProperties":false}`
	if got := only(t, echo("a/b")).Tools()[0].Schema; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestSchemasThatCannotJudgeAreRefused(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type": "string"}`: `must be "object"`,
		`{"type": "object", "properties": {"a": {"pattern": "(?!x)"}}}`:                     "pattern",
		`{"type": "object", "$ref": "other.json"}`:                                          "other.json",
		`{"type": "object", "$ref": "#"}`:                                                   "leads back to itself",
		`{"type": "object", "properties": {"a": {"not": {"$ref": "#/properties/%61"}}}}`:    "leads back to itself",
		`{"type": "object", "allOf": [{"$ref": "#/allOf/0"}]}`:                              "leads back to itself",
		`{"type": "object", "dependentSchemas": {"a": {"$ref": "#"}}}`:                      "leads back to itself",
		`{"type": "object", "$anchor": "top", "$ref": "#top"}`:                              "#top",
		`{"type": "object", "$dynamicAnchor": "top", "$dynamicRef": "#top"}`:                "$dynamicRef",
		`{"type": "object", "properties": {"a": {"$id": "https://a.test/a", "$ref": "#"}}}`: "$id",
	} {
		wantError(t, new(tool.Registry).Load(packOf(echo("a/b", taking(schema)))), want)
	}
}

func TestTyped(t *testing.T) {
	type arguments struct {
		Path  string   `json:"path" jsonschema:"the file"`
		Mode  string   `json:",omitempty" enum:"fast,slow"`
		Flags []string `json:"flags,omitempty" enum:"x,y"`
		Lines int8     `json:"lines,omitempty"`
	}
	set := only(t, tool.Typed(echo("a/b"), func(_ context.Context, _ tool.Call, a arguments) (string, error) { return fmt.Sprint(a), nil }))
	if got := call(t, set, `{"path": "p", "Mode": "slow", "flags": ["y"], "lines": 3}`); got.Text != "{p slow [y] 3}" {
		t.Errorf("got %s", got)
	}
	for _, misfit := range []string{`{}`, `{"path": "p", "Mode": "other"}`, `{"path": "p", "flags": ["z"]}`, `{"path": "p", "lines": 300}`} {
		if got := call(t, set, misfit); got.Code != tool.Invalid {
			t.Errorf("%s: got %s", misfit, got)
		}
	}
	var offered struct {
		Properties map[string]struct{ Description string }
	}
	if err := json.Unmarshal(set.Tools()[0].Schema, &offered); err != nil || offered.Properties["path"].Description != "the file" {
		t.Errorf("offered %+v, %v", offered, err)
	}
}
