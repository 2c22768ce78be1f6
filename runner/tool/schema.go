package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// closeSchema refuses every argument that the schema does not name, unless that itself says what others must be.
func (e *entry) closeSchema() (err error) {
	var s jsonschema.Schema
	if err := json.Unmarshal(e.Schema, &s); err != nil {
		return err
	}
	if s.Type != "object" {
		return errors.New(`its type must be "object"`)
	}
	nothing := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	switch {
	case s.AdditionalProperties != nil, s.UnevaluatedProperties != nil:
	case s.Ref != "", s.If != nil, len(s.AllOf)+len(s.AnyOf)+len(s.OneOf)+len(s.DependentSchemas) > 0:
		s.UnevaluatedProperties = nothing
	default:
		s.AdditionalProperties = nothing
	}
	if s.Properties == nil { // Some providers insist on this field.
		s.Properties = map[string]*jsonschema.Schema{}
	}
	// The validator knows this draft and its default, and would fail every call under any other.
	if strings.Contains(s.Schema, "draft-07") {
		s.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		s.Schema = ""
	}
	e.Schema, err = json.Marshal(&s)
	if err != nil {
		return err
	}
	if err := checkReferences(e.Schema); err != nil {
		return err
	}
	e.schema, err = s.Resolve(nil)
	return err
}

// checkReferences refuses a schema on which the validator might recurse for ever, which no recover survives.
// It admits only the references that it can follow: JSON pointers from the root.
func checkReferences(schema json.RawMessage) error {
	var root any
	if err := json.Unmarshal(schema, &root); err != nil {
		return err
	}
	o := outline{next: map[string][]string{}, acyclic: map[string]bool{}}
	if err := o.add("#", root); err != nil {
		return err
	}
	if o.rebased && len(o.references) > 0 {
		return errors.New("it has both a $ref and an inner $id")
	}
	for _, reference := range o.references {
		if err := o.follow(reference); err != nil {
			return err
		}
	}
	return nil
}

// An outline has the parts of a schema, by JSON pointer.
type outline struct {
	next       map[string][]string // the parts to which each hands its value unchanged
	references []string
	rebased    bool            // an inner $id gives pointers another root
	acyclic    map[string]bool // false while a part is being followed
}

var pointerEscape = strings.NewReplacer("~", "~0", "/", "~1")

// partsOf returns what an object or an array holds, by pointer.
func partsOf(at string, value any) map[string]any {
	parts := map[string]any{}
	switch value := value.(type) {
	case map[string]any:
		for key, part := range value {
			parts[at+"/"+pointerEscape.Replace(key)] = part
		}
	case []any:
		for i, part := range value {
			parts[at+"/"+strconv.Itoa(i)] = part
		}
	}
	return parts
}

func (o *outline) add(at string, value any) error {
	var next []string
	keywords, _ := value.(map[string]any)
	for keyword, operand := range keywords {
		text, isText := operand.(string) // If it is not, it is an argument that is named like the keyword.
		switch keyword {
		case "not", "if", "then", "else":
			next = append(next, at+"/"+keyword)
		case "allOf", "anyOf", "oneOf", "dependentSchemas", "dependencies":
			for pointer := range partsOf(at+"/"+keyword, operand) {
				next = append(next, pointer)
			}
		case "$id":
			o.rebased = o.rebased || isText && at != "#"
		case "$dynamicRef":
			return errors.New("it has a $dynamicRef")
		case "$ref":
			if pointer, err := url.PathUnescape(text); isText && err == nil {
				next = append(next, pointer)
				o.references = append(o.references, pointer)
			}
		}
	}
	o.next[at] = next
	for pointer, part := range partsOf(at, value) {
		if err := o.add(pointer, part); err != nil {
			return err
		}
	}
	return nil
}

func (o *outline) follow(at string) error {
	next, exists := o.next[at]
	sound, seen := o.acyclic[at]
	switch {
	case !exists:
		return fmt.Errorf("the reference %q does not point into it", at)
	case sound:
		return nil
	case seen:
		return fmt.Errorf("%q leads back to itself", at)
	}
	o.acyclic[at] = false
	for _, pointer := range next {
		if err := o.follow(pointer); err != nil {
			return err
		}
	}
	o.acyclic[at] = true
	return nil
}
