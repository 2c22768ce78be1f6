package toolchain

import (
	"strings"
	"testing"
)

func TestTestFilesByLayout(t *testing.T) {
	const tests = `src/test/java/a/Helper.java core/src/integrationTest/kotlin/A.kt src/test/resources/a.json src/testFixtures/java/A.java java/a/CalcTest.java
		Calc.Tests/Helper.cs src/Calc.UnitTests/data.json src/CalcTests.cs
		Tests/CalcTests/Helper.swift Tests/CalcTests/data.json CalcUITests/Launch.swift
		spec/calc_spec.rb spec/support/helper.rb spec/spec_helper.rb .rspec test/calc_test.rb calc_test.rb features/step_definitions/calc.rb
		src/main/window.test.ts`
	const product = `Contest.java ABTest.java src/main/java/a/SpeedTest.java src/main/java/a/test/Runner.java src/commonMain/kotlin/LoadTest.kt src/it/messages.json
		Calc/LabTest.cs Calc/Contests.cs Calc/ABTests.cs Calc.Tests/Calc.Tests.csproj
		Sources/Calc/SpeedTests.swift App/ABTests/Flag.swift
		spec/openapi.yaml spec/api.md app/models/ab_test.rb lib/calc/api_spec.rb`
	for file := range strings.FieldsSeq(tests) {
		if !IsTestFile(file) {
			t.Errorf("%s is not taken for a test", file)
		}
	}
	for file := range strings.FieldsSeq(product) {
		if IsTestFile(file) {
			t.Errorf("%s is taken for a test", file)
		}
	}
	for file, want := range map[string]bool{"src/test/java/ATest.java": true, "A.Tests/ATests.cs": true, "src/main/java/LoadTest.java": false, "app/ab_test.rb": false} {
		if got, _ := HasTests(treeOf(t, files{file: ""})); got != want {
			t.Errorf("a tree with %s has tests: want %t", file, want)
		}
	}
}
