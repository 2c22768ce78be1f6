package runners

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

func TestWhichJVMCallsRunTests(t *testing.T) {
	for command, want := range map[string]bool{
		"mvn -B test": true, "./mvnw -pl core clean verify": true, "./gradlew :app:test": true, "gradle -p a check": true, "gradle integrationTest": true,
		"mvn -P test compile": false, "mvn package -DskipTests": false, "mvn test deploy": false, "mvn spotless:check": false,
		"gradle build -x test": false, "gradle cleanTest": false, "gradle spotlessCheck": false, "gradle": false,
	} {
		if Known(command) != want {
			t.Errorf("%s: want %t", command, want)
		}
	}
}

func TestNarrowJVM(t *testing.T) {
	const a, b = "src/test/java/x/ATest.java", "src/test/kotlin/BSpec.kt"
	for _, c := range [][3]string{
		{"./mvnw -B test", "core/" + a + " " + b, "./mvnw -B test -Dtest='ATest*,BSpec*' -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"},
		{"mvn test -Dtest=Some", a, "mvn test -Dtest=Some"},
		{"mvn test", "src/test/resources", "mvn test"},
		{"gradle clean test --offline", a, "gradle clean test --tests 'ATest*' --offline"},
		{"cd j && ./gradlew test", "j/core/" + a, "cd j && ./gradlew test --tests 'ATest*' -p ./core"},
		{"gradle test", "core/" + a + " app/" + b, "gradle test"},
		{"gradle check", a, "gradle check"},
	} {
		if got := Narrow([]string{c[0]}, strings.Fields(c[1])); !slices.Equal(got, c[2:]) {
			t.Errorf("%s with %s: got %q", c[0], c[1], got)
		}
	}
	if got := Trim([]string{"mvn test verify"}, []string{"test/a.txt"}); got[0] != "mvn test verify" {
		t.Errorf("a goal is taken for a folder: %q", got)
	}
}

func TestWhyJVMTestsDoNotCompile(t *testing.T) {
	const java, kotlin = "src/test/java/ATest.java", "src/test/kotlin/ATest.kt"
	root := t.TempDir()
	gittest.Write(t, root, gittest.Files{java: "package com.acme.calc;\n", kotlin: "package com.acme\nimport io.mockk.mockk\nimport com.acme.shapes.Circle\n"})
	for _, c := range []struct {
		output string
		want   results.FaultKind
	}{
		{"[ERROR] " + java + ":[3,9] cannot find symbol\n  symbol:   method twice(int)\n  location: class com.acme.calc.Calc", results.Unbuilt},
		{"[ERROR] " + java + ":[3,9] cannot find symbol\n  symbol:   class List\n  location: class com.acme.calc.ATest", results.Broken},
		{java + ":3: error: cannot find symbol\n  x\n  ^\n  symbol:   class Stub\n  location: package org.junit", results.MissingLibrary},
		{java + ":3: error: package com.acme.shapes does not exist", results.Unbuilt},
		{java + ":3: error: package com.google.common does not exist", results.MissingLibrary},
		{java + ":3: error: incompatible types: int cannot be converted to String", results.Unbuilt},
		{java + ":3: error: variable a is already defined in method b()\n" + java + ":4: error: cannot find symbol", results.Broken},
		{"e: file://" + root + "/" + kotlin + ":3:9 Unresolved reference 'shapes'.", results.Unbuilt},
		{"e: file://" + root + "/" + kotlin + ":2:8 Unresolved reference: io", results.MissingLibrary},
		{"e: file://" + root + "/" + kotlin + ":5:1 Syntax error: Expecting ')'.", results.Broken},
	} {
		if f := jvmFault(root, ".", jvmErrors(root, c.output)["."]); f.Kind != c.want || f.Summary == "" {
			t.Errorf("%s: got %+v", c.output, f)
		}
	}
}

func TestMavenStartsWithoutOldClasses(t *testing.T) {
	root := t.TempDir()
	stays := map[string]bool{
		"a/pom.xml": true, "a/target/classes/x/Gone.class": false, "a/target/test-classes/gone.txt": false,
		"a/target/generated-sources/B.java": true, "rust/target/classes/c": true,
	}
	for file := range stays {
		gittest.Write(t, root, gittest.Files{file: ""})
	}
	if err := removeOldClasses(root, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	for file, want := range stays {
		if exists(root, file) != want {
			t.Errorf("%s stays: want %t", file, want)
		}
	}
}

func TestATaskThatGradleSparesIsNoPass(t *testing.T) {
	for _, c := range []struct {
		output     string
		hasReports bool
		faults     int
	}{
		{"> Task :test UP-TO-DATE\n", false, 1},
		{"> Task :a:test FROM-CACHE\n", true, 1},
		{"> Task :test\n> Task :test UP-TO-DATE\n", true, 0},
		{"> Task :cleanTest UP-TO-DATE\n> Task :testClasses UP-TO-DATE\n", false, 0},
	} {
		r := newReport("")
		r.Output = c.output
		if got := r.skippedTaskFaults(c.hasReports); len(got) != c.faults {
			t.Errorf("%q: got %v", c.output, got)
		}
	}
}
