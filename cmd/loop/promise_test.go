package main

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/tools/go/packages"

	"github.com/loop/loop/cmd/loop/internal/cli"
)

var update = flag.Bool("update", false, "rewrite the command reference and the API snapshot")

const snapshot = "testdata/api.txt"

// The snapshot makes a change to what is exported show in review.
func TestExportedNamesAreThoseOfTheSnapshot(t *testing.T) {
	present := append(exportedAPI(t), commandLine(cli.Root())...)
	slices.Sort(present)
	present = slices.Compact(present)
	if *update {
		if err := os.WriteFile(snapshot, []byte(strings.Join(present, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	src, err := os.ReadFile(snapshot)
	if err != nil {
		t.Fatal(err)
	}
	known := strings.FieldsFunc(string(src), func(r rune) bool { return r == '\n' })
	for _, line := range known {
		if !slices.Contains(present, line) {
			t.Errorf(`removed or changed: %s; if the manual shows it, give the upgrade step in docs/changelog.md; then run "make generate"`, line)
		}
	}
	for _, line := range present {
		if !slices.Contains(known, line) {
			t.Errorf(`new: %s; if it must be public, run "make generate"`, line)
		}
	}
}

func commandLine(cmd *cobra.Command) []string {
	cmd.InitDefaultVersionFlag()
	lines := []string{"command " + cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		lines = append(lines, fmt.Sprintf("command %s --%s %s", cmd.CommandPath(), f.Name, f.Value.Type()))
		if f.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("command %s -%s is --%s", cmd.CommandPath(), f.Shorthand, f.Name))
		}
		if f.Name == "format" {
			for word := range strings.SplitSeq(strings.TrimPrefix(f.Usage, "one of "), ", ") {
				lines = append(lines, fmt.Sprintf("command %s --format=%s", cmd.CommandPath(), word))
			}
		}
	})
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			lines = append(lines, commandLine(sub)...)
		}
	}
	return lines
}

func exportedAPI(t *testing.T) []string {
	t.Helper()
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: "../.."}, "./...")
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatalf("cannot load the packages: %v", err)
	}
	var lines []string
	for _, p := range all {
		if strings.Contains(p.PkgPath, "/internal/") || p.Name == "main" {
			continue
		}
		prefix := "go " + strings.TrimPrefix(p.PkgPath, "github.com/loop/loop/") + " "
		for _, name := range p.Types.Scope().Names() {
			for _, line := range describe(p.Types.Scope().Lookup(name)) {
				lines = append(lines, prefix+line)
			}
		}
	}
	return lines
}

// describe gives a line for each thing about an object that a program could rely on.
func describe(object types.Object) []string {
	if !object.Exported() {
		return nil
	}
	name := object.Name()
	switch o := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, typeText(o.Type()), o.Val().ExactString())}
	case *types.TypeName:
	default:
		return []string{name + " " + typeText(object.Type())}
	}
	var lines []string
	receiver := types.Type(types.NewPointer(object.Type()))
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		lines = append(lines, "type "+name+" struct")
		for field := range underlying.Fields() {
			if field.Exported() {
				lines = append(lines, fmt.Sprintf("%s.%s %s", name, field.Name(), typeText(field.Type())))
			}
		}
	case *types.Interface:
		lines = append(lines, "type "+name+" interface")
		receiver = object.Type()
	default:
		lines = append(lines, "type "+name+" "+typeText(underlying))
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, fmt.Sprintf("%s.%s %s", name, method.Obj().Name(), typeText(method.Type())))
		}
	}
	return lines
}

// typeText leaves out the names of parameters, on which no caller depends.
func typeText(t types.Type) string {
	if s, ok := t.(*types.Signature); ok {
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var vars []*types.Var
			for v := range tuple.Variables() {
				vars = append(vars, types.NewParam(0, nil, "", v.Type()))
			}
			return types.NewTuple(vars...)
		}
		t = types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}
