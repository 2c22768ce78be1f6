package plugin

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

//go:embed *.schema.json
var schemas embed.FS

const largest = 256 << 10

// A file is a kind of JSON document with one list, whose entries stand or fall each by itself.
type file struct{ name, list string }

var manifestFile, commandsFile = file{"plugin.json", "packs"}, file{"commands.json", "commands"}

// An entry is one of a file's list.
type entry struct {
	where string // the file and the line
	json  json.RawMessage
	fault error // by the schema
}

func (e entry) decode(into any) error {
	if e.fault != nil {
		return e.fault
	}
	return json.Unmarshal(e.json, into)
}

// read decodes the file in a folder into head, and returns its entries. Where is the place of any error.
func (f file) read(dir string, head any) (entries []entry, where string, err error) {
	path := filepath.Join(dir, f.name)
	src, err := contentOf(path)
	if err != nil {
		return nil, path, err
	}
	at := func(offset int) string { return fmt.Sprintf("%s:%d", path, 1+bytes.Count(src[:offset], []byte("\n"))) }
	var document map[string]any
	err = json.Unmarshal(src, &document)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, at(max(0, int(syntax.Offset)-1)), fmt.Errorf("it is not valid JSON: %w", err)
	} else if err != nil || document == nil {
		return nil, path, fmt.Errorf(`it must be a JSON object, as in {%q: […]}`, f.list)
	}
	schema := f.schema()
	items, isList := document[f.list].([]any)
	if isList {
		document[f.list] = make([]any, 0)
	}
	if err := f.explain(schema.Validate(document)); err != nil {
		return nil, path, err
	}
	var members map[string]json.RawMessage
	var texts []json.RawMessage
	_ = json.Unmarshal(src, &members) // it was all read above
	_ = json.Unmarshal(members[f.list], &texts)
	offset := bytes.Index(src, members[f.list])
	for i, text := range texts {
		offset += bytes.Index(src[offset:], text)
		document[f.list] = items[i : i+1]
		entries = append(entries, entry{at(offset), text, f.explain(schema.Validate(document))})
		offset += len(text)
	}
	return entries, path, json.Unmarshal(src, head)
}

// contentOf reads a file as editors leave it.
func contentOf(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, errors.Unwrap(err)
	} else if !info.Mode().IsRegular() || info.Size() > largest {
		return nil, fmt.Errorf("it is no plain file of at most %d KB", largest>>10)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	return io.ReadAll(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
}

func (f file) schemaName() string { return strings.Replace(f.name, ".", ".schema.", 1) }

func (f file) schema() *jsonschema.Resolved {
	var s jsonschema.Schema
	src, errRead := schemas.ReadFile(f.schemaName())
	errDecode := json.Unmarshal(src, &s)
	resolved, err := s.Resolve(nil)
	err = errors.Join(errRead, errDecode, err)
	if err != nil {
		panic(err) // every test reads them
	}
	return resolved
}

var steps = regexp.MustCompile(`^(?:validating [^:]*: )*`)

// explain keeps, of the validator's way through the schema, only the last key.
func (f file) explain(err error) error {
	if err == nil {
		return nil
	}
	way := steps.FindString(err.Error())
	key := ""
	if i := strings.LastIndex(way, "/properties/"); i >= 0 {
		key = strings.FieldsFunc(way[i:], func(r rune) bool { return r == '/' || r == ':' })[1] + ": "
	}
	fault := strings.Replace(strings.TrimPrefix(err.Error(), way), "<invalid reflect.Value>", "null", 1)
	return fmt.Errorf("%s%.300s; see %s", key, fault, f.schemaName())
}
