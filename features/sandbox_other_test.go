//go:build !linux

package features

// sandboxSteps has no words here, since their scenarios are tagged @linux.
func sandboxSteps(vocabulary, *world) {}
