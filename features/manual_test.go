package features

import (
	"fmt"
	"os"
	"regexp"

	"github.com/cucumber/godog"
)

var example = regexp.MustCompile("(?ms)^````markdown\n(.*?)^````$|^```json\n(.*?)^```$")

func (w *world) manualSteps(s *godog.ScenarioContext) {
	s.Step("^the file `(.*)` is example (\\d+) of (\\S+)$", func(name string, n int, page string) error {
		text, err := os.ReadFile("../docs/" + page)
		examples := example.FindAllStringSubmatch(string(text), -1)
		if err != nil || n > len(examples) {
			return fmt.Errorf("the page has %d examples: %w", len(examples), err)
		}
		return w.write(name, examples[n-1][1]+examples[n-1][2])
	})
}
