// Package features runs the scenarios in this folder against the built binary,
// real git and real test runners. Only the agent is scripted.
package features

import (
	"cmp"
	"context"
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

var (
	// bin is every scenario's whole PATH. It has loop and a few tools, and so never an agent of this machine's.
	bin string

	goCache, moduleCache string
)

const tools = "go git sh cat chmod cmp cp cut find grep head ln ls mkdir mv rm sed sleep sort tail tee touch tr uname wc"

// concurrentScenarios is more than most machines have cores, because some scenarios wait for a timer of loop's.
const concurrentScenarios = 6

// stepSets has the steps that files with build tags add.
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

// install fills a folder with loop and the tools, and makes it the scenarios' PATH.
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
	// Only scenarios that are tagged @linux need setsid.
	if path, err := exec.LookPath("setsid"); err == nil {
		_ = os.Symlink(path, filepath.Join(bin, "setsid"))
	}
	caches, err := exec.CommandContext(context.Background(), "go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		return err
	}
	goCache, moduleCache, _ = strings.Cut(strings.TrimSpace(string(caches)), "\n")

	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	return goBuild("../cmd/loop", filepath.Join(bin, "loop"), "-tags=faults", fmt.Sprint("-race=", race))
}

// goBuild has "go run" copy a program instead of starting it. Unlike "go build", that caches what it has linked.
func goBuild(source, program string, flags ...string) error {
	args := slices.Concat([]string{"run", "-exec=cp"}, flags, []string{source, program})
	build := exec.CommandContext(context.Background(), "go", args...)
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// runSuite runs features strictly. Each scenario has a folder of its own under scratch.
// FEATURE may name some of those in the folder, as in "run steer", and TAGS may be a filter of godog's, as in "~@slow".
func runSuite(t *testing.T, folder, scratch string, moreSteps func(*godog.ScenarioContext, *world)) {
	t.Helper()
	var paths []string
	for name := range strings.FieldsSeq(cmp.Or(os.Getenv("FEATURE"), "*")) {
		found, _ := filepath.Glob(filepath.Join(folder, name+".feature"))
		if len(found) == 0 {
			t.Fatalf("there is no feature %s in %s", name, folder)
		}
		paths = append(paths, found...)
	}
	format := "progress"
	if folder := os.Getenv("JUNIT_REPORTS"); folder != "" {
		format += ",junit:" + filepath.Join(folder, t.Name()+".xml")
	}
	var filters []string
	if filter := os.Getenv("TAGS"); filter != "" {
		filters = append(filters, filter)
	}
	if runtime.GOOS != "linux" {
		filters = append(filters, "~@linux")
	}
	tags := strings.Join(filters, " && ")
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
			addSteps(s, w)
			for _, add := range stepSets {
				add(s, w)
			}
			moreSteps(s, w)
		},
	}
	if folder == "." {
		suite.Options.Concurrency = concurrentScenarios
	}
	if suite.Run() != 0 {
		t.Fail()
	}
}

func TestFeatures(t *testing.T) {
	runSuite(t, ".", t.TempDir(), func(*godog.ScenarioContext, *world) {})
}
