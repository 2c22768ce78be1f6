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

const maxFileBytes = 256 << 10

// A jsonFile is a kind of JSON document with one list, each of whose entries is validated by itself.
type jsonFile struct{ name, list string }

var (
	manifestFile = jsonFile{"plugin.json", "packs"}
	commandsFile = jsonFile{"commands.json", "commands"}
)

// An entry is one item of a file's list.
type entry struct {
	where string // This is the entry's file and line.
	json  json.RawMessage
	fault error // The schema rejects the entry with this error, if any.
}

func (e entry) decode(into any) error {
	if e.fault != nil {
		return e.fault
	}
	return json.Unmarshal(e.json, into)
}

// read decodes the file in a folder into head, and returns its entries. where is the location of any error.
func (f jsonFile) read(dir string, head any) (entries []entry, where string, err error) {
	path := filepath.Join(dir, f.name)
	src, err := readText(path)
	if err != nil {
		return nil, path, err
	}
	at := func(offset int) string { return fmt.Sprintf("%s:%d", path, 1+bytes.Count(src[:offset], []byte("\n"))) }
	var document map[string]any
	err = json.Unmarshal(src, &document)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, at(max(0, int(syntax.Offset)-1)), fmt.Errorf("it is not valid JSON: %w", err)
	}
	if err != nil || document == nil {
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
	_ = json.Unmarshal(src, &members) // The same text was parsed above.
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

// readText reads a text file, and decodes it by its byte-order mark if it has one.
func readText(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, fmt.Errorf("it is not a plain file of at most %d KB", maxFileBytes>>10)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	return io.ReadAll(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
}

func (f jsonFile) schemaName() string { return strings.Replace(f.name, ".", ".schema.", 1) }

func (f jsonFile) schema() *jsonschema.Resolved {
	var s jsonschema.Schema
	src, errRead := schemas.ReadFile(f.schemaName())
	errDecode := json.Unmarshal(src, &s)
	resolved, err := s.Resolve(nil)
	err = errors.Join(errRead, errDecode, err)
	if err != nil {
		panic(err) // The schemas are embedded, and every test reads them.
	}
	return resolved
}

var validatorPath = regexp.MustCompile(`^(?:validating [^:]*: )*`)

// explain shortens a validation error: of the validator's path through the schema, it keeps only the last key.
func (f jsonFile) explain(err error) error {
	if err == nil {
		return nil
	}
	path := validatorPath.FindString(err.Error())
	key := ""
	if i := strings.LastIndex(path, "/properties/"); i >= 0 {
		key = strings.FieldsFunc(path[i:], func(r rune) bool { return r == '/' || r == ':' })[1] + ": "
	}
	fault := strings.Replace(strings.TrimPrefix(err.Error(), path), "<invalid reflect.Value>", "null", 1)
	return fmt.Errorf("%s%.300s; see %s", key, fault, f.schemaName())
}
