//go:build systems

package main

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"
)

// "make lint" runs this. Checking types from source takes seconds, whereas
// "go vet" for another system would first compile every dependency, which takes minutes.
func TestTheCodeAndItsTestsAreWellTypedOnOtherSystems(t *testing.T) {
	for _, system := range []string{"windows", "darwin"} {
		t.Run(system, func(t *testing.T) {
			all, err := packages.Load(&packages.Config{
				Mode:  packages.NeedTypes | packages.NeedSyntax | packages.NeedImports | packages.NeedDeps,
				Dir:   "../..",
				Env:   append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"),
				Tests: true,
			}, "./...")
			if err != nil || len(all) == 0 {
				t.Fatalf("cannot load the packages: %v", err)
			}
			packages.Visit(all, nil, func(p *packages.Package) {
				for _, err := range p.Errors {
					t.Error(err)
				}
			})
		})
	}
}
