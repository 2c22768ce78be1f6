// Package features runs the scenarios in this folder against the built binary,
// real git and real test runners. Only the agent is scripted.
package features

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/cucumber/godog"
)

// What every scenario shares.
var (
	bin     string // the whole PATH: loop and a few tools, and so never an agent of this machine's
	goCache string
)

const tools = "go git sh cat chmod cmp cp cut find grep head ln ls mkdir mv rm sed sleep sort tail touch tr uname wc"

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
	cache, err := exec.CommandContext(context.Background(), "go", "env", "GOCACHE").Output()
	if goCache = strings.TrimSpace(string(cache)); err != nil {
		return err
	}
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	build := exec.CommandContext(context.Background(), "go", "build", fmt.Sprint("-race=", race), "-o", filepath.Join(bin, "loop"), "../cmd/loop")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// runSuite runs features strictly. Each scenario has a folder of its own under scratch.
func runSuite(t *testing.T, pattern, scratch string, moreSteps func(*godog.ScenarioContext, *world)) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no features at %s", pattern)
	}
	suite := godog.TestSuite{
		Options: &godog.Options{Format: "progress", NoColors: true, Paths: paths, Strict: true, Concurrency: 4, TestingT: t},
		ScenarioInitializer: func(s *godog.ScenarioContext) {
			w := &world{}
			s.Before(func(ctx context.Context, _ *godog.Scenario) (context.Context, error) { return ctx, w.begin(scratch) })
			s.After(func(ctx context.Context, _ *godog.Scenario, _ error) (context.Context, error) {
				w.end()
				return ctx, nil
			})
			w.steps(s)
			moreSteps(s, w)
		},
	}
	if suite.Run() != 0 {
		t.Fail()
	}
}

func TestFeatures(t *testing.T) {
	runSuite(t, "*.feature", t.TempDir(), func(*godog.ScenarioContext, *world) {})
}
