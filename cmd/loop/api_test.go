package main

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/tools/go/packages"

	"github.com/loop/loop/cmd/loop/internal/cli"
)

var update = flag.Bool("update", false, "rewrite the command reference and the API snapshot")

const (
	snapshot = "testdata/api.txt"
	module   = "github.com/loop/loop/"
)

// promised are the packages that the manual shows, without their internal
// subpackages, and the functions of other packages that a run cannot be started without.
var promised = []string{
	"runner", "runner/command", "runner/harness/...", "runner/kit", "runner/packs/...", "runner/prompt", "runner/state", "runner/tool",
	"specs.Load", "runner/config.Default", "runner/config.Load", "runner/remote.Temporal",
}

func TestTheManualNamesThePromisedPackages(t *testing.T) {
	page, err := os.ReadFile("../../docs/builtin.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n### What is promised\n\n")
	paragraph, _, _ := strings.Cut(section, "\n\n")
	var named []string
	for _, match := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(paragraph, -1) {
		named = append(named, match[1])
	}
	if !slices.Equal(named, promised) {
		t.Errorf("docs/builtin.md promises %q, and the snapshot has %q", named, promised)
	}
}

// The snapshot makes a change to what is promised show in review.
func TestThePromisedNamesAreThoseOfTheSnapshot(t *testing.T) {
	present := append(promisedAPI(t), commandLine(cli.Root())...)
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
			t.Errorf(`removed or changed: %s; if it was released, give the upgrade step in docs/changelog.md; then run "make generate"`, line)
		}
	}
	for _, line := range present {
		if !slices.Contains(known, line) {
			t.Errorf(`new: %s; if it is to be promised, run "make generate"`, line)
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

// promisedAPI describes all that the promised packages export, and the types of other packages that this reaches.
func promisedAPI(t *testing.T) []string {
	t.Helper()
	var patterns []string
	functions := map[string][]string{} // by package, where the rest of that is not promised
	for _, pattern := range promised {
		if name := path.Ext(pattern); len(name) > 1 {
			pattern = strings.TrimSuffix(pattern, name)
			functions[module+pattern] = append(functions[module+pattern], name[1:])
		}
		patterns = append(patterns, module+pattern)
	}
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, patterns...)
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatalf("cannot load the packages: %v", err)
	}
	api := surface{t: t, seen: map[types.Object]bool{}}
	for _, p := range all {
		if strings.Contains(p.PkgPath, "/internal/") {
			continue
		}
		names := functions[p.PkgPath]
		if names == nil {
			names = p.Types.Scope().Names()
		}
		for _, name := range names {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				api.add(object)
			}
		}
	}
	return api.lines
}

// A surface gathers a line for each thing that a program could rely on.
type surface struct {
	t     *testing.T
	seen  map[types.Object]bool
	lines []string
}

// add describes an object, and then the types of this module that the description mentions.
func (s *surface) add(object types.Object) {
	if s.seen[object] {
		return
	}
	s.seen[object] = true
	pkg := strings.TrimPrefix(object.Pkg().Path(), module)
	for _, f := range describe(object) {
		line := "go " + pkg + " " + f.text
		s.lines = append(s.lines, line)
		for _, name := range typesIn(f.of) {
			if name.Pkg() == nil || !strings.HasPrefix(name.Pkg().Path(), module) {
				continue
			}
			if path := name.Pkg().Path() + "/"; strings.HasPrefix(path, module+"runner/app/") || strings.HasPrefix(path, module+"ui/") {
				s.t.Errorf("%s reaches %s.%s, which must not be promised", line, name.Pkg().Path(), name.Name())
			}
			if !strings.Contains(name.Pkg().Path(), "/internal/") { // No program can name an internal type, so it stays opaque.
				s.add(name)
			}
		}
	}
}

// typesIn returns the named types that a type mentions, without looking inside them.
func typesIn(t types.Type) []*types.TypeName {
	var names []*types.TypeName
	var parts []types.Type
	switch t := t.(type) {
	case *types.Named:
		names = append(names, t.Obj())
		parts = slices.Collect(t.TypeArgs().Types())
	case *types.Alias:
		names = append(names, t.Obj())
	case *types.Map:
		parts = append(parts, t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		parts = append(parts, t.Elem())
	case *types.Signature:
		parts = append(parts, t.Params(), t.Results())
	case *types.Tuple:
		for v := range t.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type())
		}
	case *types.Interface:
		for method := range t.Methods() {
			parts = append(parts, method.Type())
		}
	}
	for _, part := range parts {
		names = append(names, typesIn(part)...)
	}
	return names
}

// A fact is one line of the snapshot, with the type that it mentions, if any.
type fact struct {
	text string
	of   types.Type
}

func typed(name string, t types.Type) fact { return fact{name + " " + typeText(t), t} }

func describe(object types.Object) []fact {
	name := object.Name()
	switch o := object.(type) {
	case *types.Const:
		return []fact{{fmt.Sprintf("const %s %s = %s", name, typeText(o.Type()), o.Val().ExactString()), o.Type()}}
	case *types.TypeName:
	default:
		return []fact{typed(name, object.Type())}
	}
	var facts []fact
	receiver := types.Type(types.NewPointer(object.Type()))
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		facts = append(facts, fact{text: "type " + name + " struct"})
		for field := range underlying.Fields() {
			if field.Exported() {
				facts = append(facts, typed(name+"."+field.Name(), field.Type()))
			}
		}
	case *types.Interface:
		facts = append(facts, fact{text: "type " + name + " interface"})
		receiver = object.Type()
	default:
		facts = append(facts, typed("type "+name, underlying))
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			facts = append(facts, typed(name+"."+method.Obj().Name(), method.Type()))
		}
	}
	return facts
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
