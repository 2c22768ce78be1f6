//go:build real

package testrun

import (
	"maps"
	"slices"
	"testing"
)

// runRest runs the examples that [goSuite.runQuick] leaves out.
func (s goSuite) runRest(t *testing.T) {
	t.Helper()
	t.Setenv("GOPROXY", "off")
	maps.DeleteFunc(s.examples, func(name string, _ example) bool { return slices.Contains(s.quick, name) })
	runExamples(t, s.project, s.examples)
}

func TestRealGoTest(t *testing.T) { goOutcomes().runRest(t) }

func TestRealWhatAFailedGoTestHides(t *testing.T) { hiddenFailures().runRest(t) }

func TestRealTheTestsBehindACrashHaveTheirTurn(t *testing.T) { goCrashes().runRest(t) }

func TestRealGoWorkspace(t *testing.T) { goWorkspace().runRest(t) }

func TestRealGoTestBehindOtherPrograms(t *testing.T) { goBehindOtherPrograms().runRest(t) }

func TestRealTAPThatATestPrintsMeansNothing(t *testing.T) { goPrintingTAP().runRest(t) }

func TestRealGodog(t *testing.T) { godogSuites(t).runRest(t) }
