package fleet

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
)

// protocol must be raised whenever signals or messages change, including the events and the input that messages carry.
// It is all that tells two builds apart if Go has stamped neither with a version.
const protocol = 5

const loopModule = "github.com/loop/loop"

var errVersion = errors.New("it has another version of loop than the run; install the same one on both")

// version returns what a run and a worker must have in common: the protocol, and the version of loop's module.
func version() string {
	build := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range slices.Concat(info.Deps, []*debug.Module{&info.Main}) {
			if module.Path == loopModule && module.Version != "" {
				build = module.Version
			}
		}
	}
	return fmt.Sprintf("%s, protocol %d", build, protocol)
}

// checkVersion returns [errVersion] unless the run's version is this program's. The first release sent none.
func checkVersion(ofRun string) error {
	switch ofRun {
	case version():
		return nil
	case "":
		return errVersion
	}
	return fmt.Errorf("%w (the worker has %s; the run has %.100s)", errVersion, version(), ofRun)
}
