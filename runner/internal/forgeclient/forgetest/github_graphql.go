package forgetest

import (
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
)

// graphQL answers with the fields that a query names, and refuses one that the stand-in lacks.
// It goes by the variables, and does not read a field's arguments.
func (g *github) graphQL(r request) answer {
	v, all := r.Variables, object{}
	if t := g.thread(v.Thread); t != nil {
		all["node"] = object{"comments": connection(t.comments, v.After)}
	} else if v.Number < 1 || v.Number > len(g.issues) || g.issues[v.Number-1].head == "" {
		return ok(object{"data": nil, "errors": []object{{"type": "NOT_FOUND", "message": "Could not resolve to a PullRequest"}}})
	} else {
		var threads []object
		for _, t := range g.issues[v.Number-1].threads {
			threads = append(threads, object{
				"id": t.id, "isResolved": t.resolved, "path": t.Path,
				"line": nil, "originalLine": t.Line, "comments": connection(t.comments, ""),
			})
		}
		all["repository"] = object{"pullRequest": object{"reviewThreads": connection(threads, v.After)}}
	}
	_, body, _ := strings.Cut(arguments.ReplaceAllString(r.Query, ""), "{")
	fields, _ := selectionOf(tokens.FindAllString(body, -1))
	data, err := fields.of(all)
	if err != nil {
		return ok(object{"errors": []object{{"message": err.Error()}}})
	}
	return ok(object{"data": data})
}

func connection(all []object, after string) object {
	from, _ := strconv.Atoi(after)
	to := min(len(all), from+PageSize)
	return object{"nodes": all[from:to], "pageInfo": object{"hasNextPage": to < len(all), "endCursor": fmt.Sprint(to)}}
}

var (
	arguments = regexp.MustCompile(`\([^)]*\)`)
	tokens    = regexp.MustCompile(`\.\.\.\s*on\s+\w+|\w+|[{}]`)
)

// A selection is the fields that a query names, each with its own.
type selection map[string]selection

// selectionOf reads up to the brace that closes it.
func selectionOf(words []string) (s selection, rest []string) {
	s = selection{}
	for len(words) > 0 && words[0] != "}" {
		name := words[0]
		var within selection
		words = words[1:]
		if len(words) > 0 && words[0] == "{" {
			within, words = selectionOf(words[1:])
		}
		if strings.HasPrefix(name, "...") {
			maps.Copy(s, within)
		} else {
			s[name] = within
		}
	}
	return s, words[min(1, len(words)):]
}

func (s selection) of(value any) (_ any, err error) {
	switch value := value.(type) {
	case []object:
		items := make([]any, len(value))
		for i, item := range value {
			items[i], err = s.of(item)
			if err != nil {
				return nil, err
			}
		}
		return items, nil
	case object:
		chosen := object{}
		for name, within := range s {
			field, exists := value[name]
			if !exists {
				return nil, fmt.Errorf("the field %q does not exist", name)
			}
			chosen[name], err = within.of(field)
			if err != nil {
				return nil, err
			}
		}
		return chosen, nil
	}
	return value, nil
}
