package standing

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/loop/loop/specs"
)

// ParseMarkdown returns a file's text as a rule, without the parts of a template that nobody filled in.
func ParseMarkdown(content string) Rule { return Rule{Text: specs.WithoutTemplate(content)} }

var (
	frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\z)`)
	// People leave a pattern such as **/*.ts unquoted, which YAML takes for an alias.
	barePattern = regexp.MustCompile(`(?m)^(fileMatchPattern: *|\s*- +)([*{].*?)(?: +#.*| *)$`)
	// They also leave a phrase with a colon unquoted, which YAML refuses.
	barePhrase = regexp.MustCompile(`(?m)^((?:description|title):) +([^\s'"].*: .*)$`)
	// One string often has several patterns, between commas or bars. Those within braces or brackets separate nothing.
	onePattern = regexp.MustCompile(`(?:\{(?:[^{}]|\{[^{}]*\})*\}|\[[^\]]*\]|\([^)]*\)|[^,|])+`)
)

// withPlainSpaces replaces the no-break spaces that text from a web page has, which YAML does not take for spaces.
func withPlainSpaces(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

// ParseSteering reads Kiro's front matter. A file without any that can be read is always included.
func ParseSteering(content string) Rule {
	m := frontMatter.FindStringSubmatch(content)
	if m == nil {
		return ParseMarkdown(content)
	}
	rule := ParseMarkdown(content[len(m[0]):])
	var front struct {
		Inclusion   string `yaml:"inclusion"`
		Pattern     any    `yaml:"fileMatchPattern"`
		Name        string `yaml:"name"`
		Description string `yaml:"description"`
	}
	src := barePattern.ReplaceAllString(withPlainSpaces(m[1]), "$1'$2'")
	src = barePhrase.ReplaceAllString(src, "$1 >\n  $2")
	if yaml.Unmarshal([]byte(src), &front) != nil {
		return rule
	}
	rule.inclusion = inclusion(strings.ToLower(front.Inclusion))
	rule.patterns = patternsIn(front.Pattern)
	rule.name = front.Name
	rule.description = strings.Join(strings.Fields(front.Description), " ")
	return rule
}

func patternsIn(value any) []string {
	var patterns []string
	for _, list := range stringsIn(value) {
		for _, pattern := range onePattern.FindAllString(list, -1) {
			pattern = strings.TrimPrefix(strings.TrimSpace(pattern), "./")
			if pattern != "" {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}

// stringsIn returns a YAML string, or those of a list.
func stringsIn(value any) []string {
	var all []string
	switch v := value.(type) {
	case string:
		all = append(all, v)
	case []any:
		for _, item := range v {
			all = append(all, stringsIn(item)...)
		}
	}
	return all
}

// parseOpenSpecConfig takes what OpenSpec tells an agent that applies a change. Its "rules" are for writing the documents.
func parseOpenSpecConfig(content string) Rule {
	var config struct {
		Context    string `yaml:"context"`
		Operations struct {
			Apply struct {
				Guidance any `yaml:"guidance"`
			} `yaml:"apply"`
		} `yaml:"operations"`
	}
	if yaml.Unmarshal([]byte(withPlainSpaces(content)), &config) != nil { // A model can still read broken YAML.
		return Rule{Text: strings.TrimSpace(content)}
	}
	lines := []string{strings.TrimSpace(config.Context), ""}
	for _, line := range stringsIn(config.Operations.Apply.Guidance) {
		lines = append(lines, "- "+line)
	}
	return Rule{Text: strings.TrimSpace(strings.Join(lines, "\n"))}
}
