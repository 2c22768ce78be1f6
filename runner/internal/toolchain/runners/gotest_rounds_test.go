package runners

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyGoPackage(t *testing.T) {
	for args, want := range map[string]string{
		"test -v -tags x ./a/... ./b -run Y": "test -v -tags x p -run Y",
		"-C dir test -count=1 .":             "-C dir test -count=1 p",
		"test -race -json":                   "test -race -json",
		"test a.go a_test.go":                "test a.go a_test.go",
		"test -update":                       "test -update",
	} {
		if got := onlyGoPackage(strings.Fields(args), "p"); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q", args, got)
		}
	}
}
