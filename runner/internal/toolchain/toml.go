package toolchain

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// A tomlTable is a table of a TOML file, or the whole file.
type tomlTable map[string]any

// parseTOML gives the same table for either kind of line ending. The library would keep CRLF within a string of several lines.
func parseTOML(src string) (tomlTable, error) {
	var table map[string]any
	if _, err := toml.Decode(strings.ReplaceAll(src, "\r\n", "\n"), &table); err != nil {
		return nil, err
	}
	return table, nil
}

// readTOML returns an empty table for a file that is missing or faulty. The tool that reads it says what is wrong.
func (f folder) readTOML(file string) tomlTable {
	table, _ := parseTOML(f.read(file))
	return table
}

// get returns the value at a key, or nil.
func (t tomlTable) get(key ...string) any {
	var value any = map[string]any(t)
	for _, name := range key {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	return value
}

func (t tomlTable) has(key ...string) bool { return t.get(key...) != nil }

// all yields every key at any depth, sorted. A table is followed by what is in it, and so is each one in an array of tables.
func (t tomlTable) all() iter.Seq2[toml.Key, any] {
	return func(yield func(toml.Key, any) bool) { walkTOML(nil, t, yield) }
}

func walkTOML(parent toml.Key, table map[string]any, yield func(toml.Key, any) bool) bool {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		key := append(slices.Clip(parent), name)
		inner := tablesIn(table[name])
		if len(inner) == 0 && !yield(key, table[name]) {
			return false
		}
		for _, t := range inner {
			if !yield(key, t) || !walkTOML(key, t, yield) {
				return false
			}
		}
	}
	return true
}

// tablesIn returns the table that a value is, or those of an array of tables, which may be written inline.
func tablesIn(value any) []map[string]any {
	switch value := value.(type) {
	case map[string]any:
		return []map[string]any{value}
	case []map[string]any:
		return value
	case []any:
		var tables []map[string]any
		for _, element := range value {
			table, isTable := element.(map[string]any)
			if !isTable {
				return nil
			}
			tables = append(tables, table)
		}
		return tables
	}
	return nil
}

// tomlSettings reads the keys of a TOML file that have a say in how tests run, whatever its layout.
// Each key follows the heading of its table, so that moving it to another table is a change.
// A file that is not valid TOML is read by fallback.
func tomlSettings(hasSay func(key toml.Key) bool, fallback SettingsReader) SettingsReader {
	return func(commands []string, src []byte) []string {
		file, err := parseTOML(string(src))
		if err != nil {
			return fallback(commands, src)
		}
		var lines []string
		var heading toml.Key
		for key, value := range file.all() {
			if !hasSay(key) {
				continue
			}
			if _, isTable := value.(map[string]any); isTable {
				heading = key
				lines = append(lines, "["+heading.String()+"]")
				continue
			}
			if table := key[:len(key)-1]; !slices.Equal(table, heading) {
				heading = table
				lines = append(lines, "["+heading.String()+"]")
			}
			lines = append(lines, key[len(key)-1:].String()+" = "+formatTOML(value))
		}
		return lines
	}
}

// formatTOML returns a value on one line.
func formatTOML(value any) string {
	var parts []string
	switch value := value.(type) {
	case string:
		return strconv.Quote(value)
	case []any:
		for _, element := range value {
			parts = append(parts, formatTOML(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, toml.Key{name}.String()+" = "+formatTOML(value[name]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(value)
}
