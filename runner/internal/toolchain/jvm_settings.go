package toolchain

import (
	"bytes"
	"encoding/xml"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A pomElement is an element of a pom.xml, with all that is in it.
type pomElement struct {
	XMLName  xml.Name
	Text     string       `xml:",chardata"`
	Children []pomElement `xml:",any"`
}

func (e pomElement) child(name string) pomElement {
	for _, c := range e.Children {
		if c.XMLName.Local == name {
			return c
		}
	}
	return pomElement{}
}

// leaves returns each value below an element as "path=value".
func (e pomElement) leaves(above string) []string {
	name := above + e.XMLName.Local
	if len(e.Children) == 0 {
		return []string{name + "=" + strings.Join(strings.Fields(e.Text), " ")}
	}
	var leaves []string
	for _, c := range e.Children {
		leaves = append(leaves, c.leaves(name+"/")...)
	}
	return leaves
}

var (
	pomTestPlugin = regexp.MustCompile(`^(?:maven-(?:surefire|failsafe)|scalatest-maven)-plugin$`)
	// pomTestSetting matches the names of properties, and of any plugin's settings, that choose tests.
	pomTestSetting = regexp.MustCompile(`^(?:skip\w*Tests|skipITs|skipExec|test|it\.test|groups|excludedGroups|` +
		`testFailureIgnore|testSourceDirectory|testExcludes|testIncludes|` +
		`maven\.test\..*|(?:surefire|failsafe)\.(?:excl|incl|skip|suite|rerun).*)$`)
	pomProperty = regexp.MustCompile(`\$\{([^}]+)\}`)
)

// pomSettings reads a pom.xml. It leaves out dependencies and the versions of plugins.
func pomSettings(_ []string, src []byte) []string {
	var project pomElement
	decoder := xml.NewDecoder(bytes.NewReader(src))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	if decoder.Decode(&project) != nil { // Maven will say what is wrong.
		return nil
	}
	lines := project.testSettings("")
	for _, used := range pomProperty.FindAllStringSubmatch(strings.Join(lines, " "), -1) {
		if property := project.child("properties").child(used[1]); property.XMLName.Local != "" {
			lines = append(lines, property.leaves("")...)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// testSettings returns the settings of tests below an element. Each is marked with the profile that it is in, if any.
func (e pomElement) testSettings(profile string) []string {
	var lines []string
	switch name := e.XMLName.Local; {
	case name == "dependencies":
	case name == "module":
		return []string{addsTests + profile + strings.TrimSpace(e.Text)}
	case pomTestSetting.MatchString(name):
		return e.leaves(profile)
	case name == "plugin" && pomTestPlugin.MatchString(strings.TrimSpace(e.child("artifactId").Text)):
		for _, c := range e.Children {
			if slices.Contains([]string{"configuration", "executions", "inherited"}, c.XMLName.Local) {
				lines = append(lines, c.leaves(profile)...)
			}
		}
	case name == "execution" && strings.TrimSpace(e.child("id").Text) == "default-testCompile":
		return e.leaves(profile)
	default:
		if name == "profile" {
			profile = strings.Join(slices.Concat(e.child("id").leaves(""), e.child("activation").leaves("")), " ") + " "
		}
		for _, c := range e.Children {
			lines = append(lines, c.testSettings(profile)...)
		}
	}
	return lines
}

var (
	gradleComment = regexp.MustCompile(`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//.*|(?s:/\*.*?\*/)`)
	gradleToken   = regexp.MustCompile(`(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\$\{[^}\n]*\}|[^{};\n])+\{?|[{}]`)
	gradleText    = regexp.MustCompile(`["']([^"']*)["']`)
	// gradleOfTests matches a statement or a block that is about a test task, or about the tests' sources.
	gradleOfTests = regexp.MustCompile(`\b(?:test|Test|testing|JvmTestSuite|compileTest\w+|unitTests|excludedTaskNames)\b`)
	// gradleHarmless matches those among them that choose no tests.
	gradleHarmless = regexp.MustCompile(`^(?:dependencies|plugins|repositories|testLogging|reports|jacoco\w*|` +
		`finalizedBy|dependsOn|mustRunAfter|shouldRunAfter|` +
		`m(?:ax|in)HeapSize|maxParallelForks|description|group|id|\w*(?:[iI]mplementation|RuntimeOnly|CompileOnly))\b`)
	gradleInclude = regexp.MustCompile(`^include\b`)
)

// gradleSettings returns each statement that is about tests, behind the heads of the blocks that it is in.
func gradleSettings(_ []string, src []byte) []string {
	text := gradleComment.ReplaceAllStringFunc(string(src), func(part string) string {
		if part[0] == '/' {
			return ""
		}
		return part
	})
	var lines, blocks []string
	continues := false // It is set while a list of projects goes on in the next line.
	for _, token := range gradleToken.FindAllString(text, -1) {
		token = strings.Join(strings.Fields(token), " ")
		head, opens := strings.CutSuffix(token, "{")
		switch {
		case token == "":
		case opens:
			blocks = append(blocks, strings.TrimSpace(head))
		case token == "}":
			blocks = blocks[:max(len(blocks)-1, 0)]
		case len(blocks) == 0 && (continues || gradleInclude.MatchString(token)):
			for _, project := range gradleText.FindAllStringSubmatch(token, -1) {
				lines = append(lines, addsTests+strings.TrimPrefix(project[1], ":"))
			}
			continues = strings.HasSuffix(token, ",") || strings.HasSuffix(token, "(")
		case token == "useJUnitPlatform()", token == "useJUnitJupiter()":
			lines = append(lines, addsTests+"with the JUnit Platform")
		default:
			statement := append(slices.Clone(blocks), token)
			if slices.ContainsFunc(statement, gradleOfTests.MatchString) && !slices.ContainsFunc(statement, gradleHarmless.MatchString) {
				lines = append(lines, strings.Join(statement, " { "))
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
