package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// A type with more methods than this has more than one job.
const maxMethods = 35

func TestNoTypeHasTooManyMethods(t *testing.T) {
	methods := map[string]map[string]bool{} // Files for different systems may each have a method.
	err := filepath.WalkDir("../..", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "../.." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return filepath.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv != nil {
				receiver := filepath.Dir(name) + "." + strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*")
				if methods[receiver] == nil {
					methods[receiver] = map[string]bool{}
				}
				methods[receiver][f.Name.Name] = true
			}
		}
		return nil
	})
	if err != nil || len(methods) == 0 {
		t.Fatalf("cannot read the sources: %v", err)
	}
	for receiver, names := range methods {
		if len(names) > maxMethods {
			t.Errorf("%s has %d methods, and may have %d; split it by its jobs", receiver, len(names), maxMethods)
		}
	}
}
