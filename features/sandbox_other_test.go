//go:build !linux

package features

import "github.com/cucumber/godog"

// sandboxSteps has no words here, since their scenarios are tagged @linux.
func (w *world) sandboxSteps(*godog.ScenarioContext) {}
