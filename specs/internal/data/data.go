// Package data reads JSON and YAML into one kind of tree, whose values know where they stand.
//
// It knows nothing of tasks.
package data

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// maxDepth is how far values may be nested.
const maxDepth = 64

// A Kind is what a value is.
type Kind int

// The kinds of value.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// maxJSONParts bounds the values of a document, each of which takes far more memory than text.
const maxJSONParts = 1_000_000

// A Value is a part of a document. A nil one is empty.
type Value struct {
	Kind     Kind
	Text     string   // A scalar's text is as it was written, without quotes, so that 2.10 is not 2.1.
	Key      *Value   // The key is set if the value is in a map.
	Items    []*Value // These are the items of a list or a map.
	Line     int
	From, To int  // These are the byte offsets of a scalar or a null. With Flow, From is the offset of the opening bracket.
	Flow     bool // The value is written in brackets.
	Shared   bool // The value also stands elsewhere, through an alias.
}

// Get returns the value of a key in any letter case, or nil.
func (v *Value) Get(key string) *Value {
	if v == nil || v.Kind != Map {
		return nil
	}
	for _, item := range v.Items {
		if strings.EqualFold(item.Key.Text, key) {
			return item
		}
	}
	return nil
}

func (v *Value) String() string {
	if v == nil {
		return ""
	}
	return strings.TrimSpace(v.Text)
}

// Each returns the items of a list, or else the one value that stands for it.
func (v *Value) Each() []*Value {
	switch {
	case v == nil || v.Kind == Null:
		return nil
	case v.Kind == List:
		return v.Items
	}
	return []*Value{v}
}

// Strings returns the texts of [Value.Each].
func (v *Value) Strings() (texts []string) {
	for _, item := range v.Each() {
		if item.String() != "" {
			texts = append(texts, item.String())
		}
	}
	return texts
}

// A ParseError says why a document cannot be read.
type ParseError struct {
	Line    int
	Message string
	Limit   bool // The document may be valid, but is too large.
}

func (f *ParseError) Error() string { return f.Message }

func tooDeep(line int) *ParseError {
	return &ParseError{line, fmt.Sprintf("values are nested more than %d deep", maxDepth), true}
}

type jsonReader struct {
	*json.Decoder
	text  string
	lines [][2]int
}

// JSON reads one JSON value.
func JSON(text string) (*Value, *ParseError) {
	if strings.Count(text, ",")+strings.Count(text, "[") > maxJSONParts {
		return nil, &ParseError{1, fmt.Sprintf("the JSON has more than %d commas and lists", maxJSONParts), true}
	}
	// The replacement has the same length, so the offsets hold.
	plain := strings.ReplaceAll(text, "\u00a0", "  ")
	r := jsonReader{json.NewDecoder(strings.NewReader(plain)), text, markdown.LineBounds(text)}
	r.UseNumber()
	v, err := r.value(0)
	if _, errRest := r.Token(); err == nil && !errors.Is(errRest, io.EOF) {
		err = errors.New("there is more behind its end")
	}
	if parseErr, is := errors.AsType[*ParseError](err); is {
		return nil, parseErr
	}
	if err != nil {
		return nil, &ParseError{Line: r.lineAt(r.next()), Message: "this is not valid JSON: " + strings.Replace(err.Error(), "EOF", "end", 1)}
	}
	return v, nil
}

func (r jsonReader) lineAt(offset int) int {
	return sort.Search(len(r.lines), func(i int) bool { return r.lines[i][0] > offset })
}

// next returns where the next token starts.
func (r jsonReader) next() int {
	return len(r.text) - len(strings.TrimLeft(r.text[r.InputOffset():], " \t\r\n,:\u00a0"))
}

func (r jsonReader) value(depth int) (*Value, error) {
	v := &Value{From: r.next()}
	token, err := r.Token()
	v.Line = r.lineAt(v.From)
	v.To = int(r.InputOffset())
	if token == nil || err != nil {
		return v, err
	}
	if token != json.Delim('{') && token != json.Delim('[') {
		v.Kind = Scalar
		v.Text = fmt.Sprint(token)
		return v, nil
	}
	v.Kind = List
	v.Flow = true
	if token == json.Delim('{') {
		v.Kind = Map
	}
	if depth >= maxDepth {
		return nil, tooDeep(v.Line)
	}
	for r.More() {
		var key *Value
		if v.Kind == Map {
			key, err = r.value(depth + 1)
			if err != nil {
				return nil, err
			}
		}
		item, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		item.Key = key
		v.Items = append(v.Items, item)
	}
	_, err = r.Token()
	return v, err
}
