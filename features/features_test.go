// Package features runs the scenarios in this folder against the built binary,
// real git and real test runners. Only the agent is scripted.
package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/cucumber/godog"
)

// What every scenario shares.
var (
	bin                  string // the whole PATH: loop and a few tools, and so never an agent of this machine's
	goCache, moduleCache string
)

const tools = "go git sh cat chmod cmp cp cut find grep head ln ls mkdir mv rm sed sleep sort tail touch tr uname wc"

// stepSets has the steps that files add for their own topics.
var stepSets []func(*godog.ScenarioContext, *world)

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "loop-features-")
	if err == nil {
		err = install(folder)
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(folder)
	os.Exit(status)
}

func install(folder string) error {
	bin = folder
	for tool := range strings.FieldsSeq(tools) {
		path, err := exec.LookPath(tool)
		if err != nil {
			return err
		}
		if err := os.Symlink(path, filepath.Join(bin, tool)); err != nil {
			return err
		}
	}
	if path, err := exec.LookPath("setsid"); err == nil { // only scenarios that are tagged @linux need it
		_ = os.Symlink(path, filepath.Join(bin, "setsid"))
	}
	cache, err := exec.CommandContext(context.Background(), "go", "env", "GOCACHE", "GOMODCACHE").Output()
	if goCache, moduleCache, _ = strings.Cut(strings.TrimSpace(string(cache)), "\n"); err != nil {
		return err
	}
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	build := exec.CommandContext(context.Background(), "go", "build", "-tags=faults", fmt.Sprint("-race=", race), "-o", filepath.Join(bin, "loop"), "../cmd/loop")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// warmUp tests and vets a Go project once. On a new machine, each of the first scenarios would otherwise compile the standard library for itself.
func warmUp(scratch string) error {
	w := &world{}
	if err := w.begin(scratch); err != nil {
		return err
	}
	return errors.Join(w.startProject(), errorOf(w.sh("go test ./...; go vet ./...")))
}

// runSuite runs features strictly. Each scenario has a folder of its own under scratch.
// FEATURE may name some of those in the folder, as in "run steer".
func runSuite(t *testing.T, folder, scratch string, moreSteps func(*godog.ScenarioContext, *world)) {
	t.Helper()
	var paths []string
	for name := range strings.FieldsSeq(cmp.Or(os.Getenv("FEATURE"), "*")) {
		found, _ := filepath.Glob(filepath.Join(folder, name+".feature"))
		if paths = append(paths, found...); len(found) == 0 {
			t.Fatalf("there is no feature %s in %s", name, folder)
		}
	}
	if err := warmUp(scratch); err != nil {
		t.Fatal(err)
	}
	format := "progress"
	if folder := os.Getenv("JUNIT_REPORTS"); folder != "" {
		format += ",junit:" + filepath.Join(folder, t.Name()+".xml")
	}
	tags := ""
	if runtime.GOOS != "linux" {
		tags = "~@linux"
	}
	suite := godog.TestSuite{
		Name:    "loop",
		Options: &godog.Options{Format: format, NoColors: true, Paths: paths, Tags: tags, Strict: true, Concurrency: 4, TestingT: t},
		ScenarioInitializer: func(s *godog.ScenarioContext) {
			w := &world{}
			s.Before(func(ctx context.Context, _ *godog.Scenario) (context.Context, error) { return ctx, w.begin(scratch) })
			s.After(func(ctx context.Context, _ *godog.Scenario, _ error) (context.Context, error) {
				w.end()
				return ctx, nil
			})
			w.steps(s)
			for _, addSteps := range stepSets {
				addSteps(s, w)
			}
			moreSteps(s, w)
		},
	}
	if suite.Run() != 0 {
		t.Fail()
	}
}

func TestFeatures(t *testing.T) {
	runSuite(t, ".", t.TempDir(), func(*godog.ScenarioContext, *world) {})
}
