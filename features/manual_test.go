package features

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
)

var example = regexp.MustCompile("(?ms)^````markdown\n(.*?)^````$|^```json\n(.*?)^```$")

// manualSteps hold the manual's examples to what loop does.
func manualSteps(v vocabulary, w *world) {
	v.step(`the file {text} is example {n} of {word}`, func(name string, n int, page string) error {
		text, err := readExample(page, n)
		if err != nil {
			return err
		}
		return w.write(name, text)
	})
	v.step(`the file {text} has the JSON of example {n} of {word}, from whichever sender`, func(name string, n int, page string) error {
		text, err := readExample(page, n)
		if err != nil {
			return err
		}
		var got, want any
		sent := sender.ReplaceAllString(w.read(name), sender.FindString(text))
		if err := errors.Join(json.Unmarshal([]byte(sent), &got), json.Unmarshal([]byte(text), &want)); err != nil {
			return err
		}
		return require(reflect.DeepEqual(got, want), sent)
	})
	v.step(`I follow the commands in {text}`, func(page string) error {
		text, err := os.ReadFile(filepath.Join("..", page))
		if err != nil {
			return err
		}
		_, script, _ := strings.Cut(string(text), "```sh\n")
		script, _, _ = strings.Cut(script, "```")
		return terminalUser{w}.runCommand(strings.ReplaceAll(script, "https://git.example.com", w.forge.URL))
	})
}

var sender = regexp.MustCompile(`"sender": ?"[^"]*"`)

// readExample returns a page's nth block of Markdown or JSON, counted from 1.
func readExample(page string, n int) (string, error) {
	text, err := os.ReadFile(filepath.Join("..", "docs", page))
	if err != nil {
		return "", err
	}
	examples := example.FindAllStringSubmatch(string(text), -1)
	if n > len(examples) {
		return "", fmt.Errorf("the page has %d examples", len(examples))
	}
	return examples[n-1][1] + examples[n-1][2], nil
}
