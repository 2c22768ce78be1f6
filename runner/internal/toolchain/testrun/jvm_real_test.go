//go:build real

package testrun

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain/runners"
)

func javaTest(class, members string) string {
	return "package com.acme;\nimport org.junit.jupiter.api.*;\nclass " + class + " {\n" + members + "\n}\n"
}

// A jvmStep changes a project and runs a command in it, so that each finds what the earlier ones left.
type jvmStep struct {
	name string
	example
}

// jvmSteps are for a project in which the module app depends on core. The other two are called lib and bad.
func jvmSteps(suite, brackets string) []jvmStep {
	const core, app = "core/src/test/java/com/acme/CoreTest.java", "app/src/test/java/com/acme/AppTest.java"
	const nested = "@Test void runs() { Calc.one(); }\n@Nested class Inner { @Test void too() {} }"
	ids := strings.NewReplacer("()", brackets)
	return []jvmStep{
		{"a failure hides no other module", example{suite, gittest.Files{
			"core/src/main/java/com/acme/Calc.java": "package com.acme;\npublic class Calc { public static int one() { return 1; } }\n",
			core:                                    javaTest("CoreTest", "@Test void old() { Assertions.assertEquals(2, Calc.one()); }"),
			app:                                     javaTest("AppTest", nested),
		}, ids.Replace("com.acme.AppTest$Inner::too() passed, com.acme.AppTest::runs() passed, com.acme.CoreTest::old() failed"), "expected: <2>"}},
		{"narrowed, beside an old report", example{
			runners.Narrow([]string{suite}, []string{app})[0], nil, ids.Replace("com.acme.AppTest$Inner::too() passed, com.acme.AppTest::runs() passed"), "",
		}},
		{"tests that do not compile, and others that have not changed", example{"make test", gittest.Files{
			"Makefile": "test:\n\t" + suite + "\n",
			core:       javaTest("CoreTest", "@Test void ahead() { Calc.two(new Shape(), com.acme.more.Thing.X); }"),
			"lib/src/test/java/com/acme/LibTest.java": javaTest("LibTest", "@Test void a() { org.other.Thing.f(); Calc.two(); }"),
			"bad/src/test/java/com/acme/BadTest.java": javaTest("BadTest", "@Test void a() { Calc.two() }"),
		}, ids.Replace("bad/src broken, com.acme.AppTest$Inner::too() passed, com.acme.AppTest::runs() passed, core/src unbuilt, lib/src library"), ""}},
	}
}

func runJVMSteps(t *testing.T, project gittest.Files, steps []jvmStep) {
	t.Helper()
	t.Setenv("PATH", filepath.Join(os.Getenv("LOOP_TOOLS"), "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	dir := t.TempDir()
	gittest.Write(t, dir, project)
	for _, step := range steps {
		gittest.Write(t, dir, step.files)
		bench := Bench{Dir: dir, Limit: 10 * time.Minute, Log: io.Discard, GoOn: strings.HasPrefix(step.name, pastFailures)}
		reports, err := bench.Run(t.Context(), []string{step.command})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, test := range reports.Tests() {
			got = append(got, test.ID+" "+string(test.Outcome))
		}
		for _, f := range reports[0].Faults {
			got = append(got, f.ID+" "+kindNames[f.Kind])
		}
		slices.Sort(got)
		if strings.Join(got, ", ") != step.want || !strings.Contains(reports[0].Output, step.output) {
			t.Errorf("%s: got %q, want %q and %q in:\n%s", step.name, got, step.want, step.output, reports[0].Output)
		}
	}
}

func TestRealInstallsMaven(t *testing.T) {
	const parent = "<groupId>com.acme</groupId><artifactId>all</artifactId><version>1</version>"
	module := func(name, dependencies string) string {
		return "<project><modelVersion>4.0.0</modelVersion><parent>" + parent + "</parent><artifactId>" + name + "</artifactId>" + dependencies + "</project>"
	}
	runJVMSteps(t, gittest.Files{
		"pom.xml": "<project><modelVersion>4.0.0</modelVersion>" + parent + `<packaging>pom</packaging>
			<modules><module>core</module><module>app</module><module>lib</module><module>bad</module></modules>
			<dependencies><dependency>
				<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.11.4</version><scope>test</scope>
			</dependency></dependencies></project>`,
		"core/pom.xml": module("core", ""), "lib/pom.xml": module("lib", ""), "bad/pom.xml": module("bad", ""),
		"app/pom.xml": module("app", "<dependencies><dependency><groupId>com.acme</groupId><artifactId>core</artifactId><version>1</version></dependency></dependencies>"),
	}, jvmSteps("mvn -B -q test", ""))
}

func TestRealInstallsGradle(t *testing.T) {
	steps := jvmSteps("gradle --no-daemon test", "()")
	steps = slices.Insert(steps, 1, jvmStep{pastFailures + "a task that follows the tests fails", example{
		"gradle --no-daemon :core:check",
		gittest.Files{"core/build.gradle": "check.doLast { throw new GradleException('too little coverage') }\n"},
		":core:check exited, com.acme.CoreTest::old() failed", "too little coverage",
	}})
	runJVMSteps(t, gittest.Files{
		"settings.gradle":   "include 'core', 'app', 'lib', 'bad'\n",
		"gradle.properties": "org.gradle.caching=true\n",
		"build.gradle": `subprojects {
			apply plugin: 'java'
			repositories { mavenCentral() }
			dependencies {
				testImplementation 'org.junit.jupiter:junit-jupiter:5.11.4'
				testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
			}
			test { useJUnitPlatform() }
		}`,
		"app/build.gradle":  "dependencies { implementation project(':core') }\n",
		"core/build.gradle": "", "lib/build.gradle": "", "bad/build.gradle": "",
	}, steps)
}
