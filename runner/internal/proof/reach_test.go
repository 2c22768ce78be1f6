package proof

import (
	"maps"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain"
)

// An edit replaces a text in a file, and is an exception of some kind or none.
type edit struct{ file, from, to, want string }

func expectEdits(t *testing.T, suite string, project gittest.Files, edits []edit) {
	t.Helper()
	before := t.TempDir()
	gittest.Write(t, before, project)
	for _, e := range edits {
		later := maps.Clone(project)
		after := t.TempDir()
		later[e.file] = strings.Replace(project[e.file], e.from, e.to, 1)
		gittest.Write(t, after, later)
		p, err := Project{Commands: []string{suite}, IsTest: toolchain.IsTestFile}.Between(toolchain.OnDisk(before), toolchain.OnDisk(after))
		if err != nil || later[e.file] == project[e.file] {
			t.Fatalf("%+v changes nothing, or: %v", e, err)
		}
		f := File{Path: e.file, After: []byte(later[e.file])}
		if src, exists := project[e.file]; exists {
			f.Before = []byte(src)
		}
		var got, detail string
		if found := p.In(f); p.Concerns(e.file) && len(found) > 0 {
			got = string(found[0].Kind)
			detail = found[0].Detail
		}
		if got != e.want {
			t.Errorf("%+v: got %q (%s)", e, got, detail)
		}
	}
}

func TestWhatAMakefileIncludes(t *testing.T) {
	expectEdits(t, "make test", gittest.Files{
		"Makefile": "DIR := build\ninclude $(DIR)/vars.inc\n-include local.cfg $(wildcard mk/*.mk)\n" +
			"test: unit-fast\n\t$(GO) test $(PKGS:%=./%) $(FLAGS) $(MORE)\n\t$(MAKE) -C api check\n\tmake -f ci.make\n\t$(call extra)\n" +
			"\tfor d in svc; do $(MAKE) -C $$d all; done\n",
		"build/vars.inc": "HERE := $(dir $(lastword $(MAKEFILE_LIST)))\nPKGS = a b\nIMAGE = calc\nsinclude $(HERE)deep.inc\n" +
			"ifdef CI\n  MORE = -race\nendif\nifdef DOCS\nTHEME = dark\nendif\n",
		"build/deep.inc": "FLAGS = -v\ndefine extra\ngo test ./extra\nendef\n",
		"mk/rules.mk":    "unit-%:\nifdef CI\n\tgo test ./unit\nendif\ndocs:\n\tmkdocs build\n%.html: %.md\n\tpandoc $<\n",
		"api/Makefile":   "include ../shared.inc\ncheck:\n\tpytest $(DIRS)\nrun:\n\tflask run\n",
		"shared.inc":     "DIRS = tests\n",
		"ci.make":        "first:\n\tcargo test\nsecond:\n\tcargo doc\n",
		"svc/Makefile":   "all:\n\tgo test ./...\n",
		"other.inc":      "PKGS = a b\n",
	}, []edit{
		{"build/vars.inc", "a b", "a", "settings"},
		{"build/vars.inc", "-race", "-run None", "settings"},
		{"build/vars.inc", "ifdef CI", "ifndef CI", "settings"},
		{"build/deep.inc", "-v", "-short", "settings"},
		{"build/deep.inc", "./extra", "./none", "settings"},
		{"mk/rules.mk", "./unit", "./none", "settings"},
		{"mk/new.mk", "", "override PKGS = a\n", "settings"},
		{"local.cfg", "", "export GOFLAGS = -run=None\n", "settings"},
		{"GNUmakefile", "", "other:\n", "settings"},
		{"api/Makefile", "pytest", "pytest -k a", "settings"},
		{"shared.inc", "tests", "tests/a", "settings"},
		{"ci.make", "cargo test", "cargo test a", "settings"},
		{"svc/Makefile", "./...", "./a", "settings"},

		{"build/vars.inc", "calc", "calculator", ""},
		{"build/vars.inc", "dark", "light", ""},
		{"mk/rules.mk", "mkdocs build", "mkdocs build --strict", ""},
		{"mk/rules.mk", "pandoc", "pandoc -s", ""},
		{"mk/new.mk", "", "image:\n\tdocker build .\n", ""},
		{"api/Makefile", "flask run", "flask run --debug", ""},
		{"ci.make", "cargo doc", "cargo doc --open", ""},
		{"other.inc", "a b", "a", ""},
	})
}

func TestScriptsThatChooseTheTests(t *testing.T) {
	expectEdits(t, "make test && npm test && sh tests/run.sh", gittest.Files{
		"Makefile":     "LIST = $(shell cat packages.txt)\ntest:\n\t./ci/all\n\tgo test $(LIST)\n\tsh bin/calc.sh < input.txt\n\tpython3 gen.py\n",
		"packages.txt": "./a\n./b\n", "input.txt": "1 + 1\n", "bin/calc.sh": "echo $((1 + 1))\n", "gen.py": "print(1)\n",
		"ci/all":       "#!/bin/sh\n. \"$(dirname \"$0\")/env.sh\"\necho \"Running\"\nsh ci/unit.sh \"$DIRS\"\n",
		"ci/env.sh":    "DIRS=a\nCOLOUR=red\n",
		"ci/unit.sh":   "some=$(sh ci/pick.sh)\npytest -c ci/unit.cfg $some\n",
		"ci/pick.sh":   "echo a b\n",
		"ci/unit.cfg":  "[pytest]\n",
		"package.json": `{"scripts": {"test": "node tools/run.js"}}`,
		"tools/run.js": "spawn('jest', ['src'])\n",
		"tests/run.sh": ". src/lib.sh\nsh tests/a_test.sh\n", "src/lib.sh": "twice() { echo $(($1 * 2)); }\n",
	}, []edit{
		{"packages.txt", "./b\n", "", "settings"},
		{"ci/all", "sh ci/unit", "true ci/unit", "settings"},
		{"ci/env.sh", "=a", "=b", "settings"},
		{"ci/unit.sh", "pytest", "pytest -k a", "settings"},
		{"ci/pick.sh", "a b", "a", "settings"},
		{"ci/unit.cfg", "\n", "\naddopts = -k a\n", "settings"},
		{"tools/run.js", "src", "src/a", "settings"},

		{"ci/all", "Running", "Running the tests", ""},
		{"ci/env.sh", "red", "blue", ""},
		{"bin/calc.sh", "1 + 1", "2", ""},
		{"input.txt", "1 + 1", "2", ""},
		{"gen.py", "1", "2", ""},
		{"src/lib.sh", "$1 * 2", "$1 + $1", ""},
		{"tests/run.sh", "a_test.sh\n", "a_test.sh\nsh tests/b_test.sh\n", ""},
	})
}

func TestSettingsOfJVMBuilds(t *testing.T) {
	expectEdits(t, "mvn test", gittest.Files{
		"pom.xml": `<project><modules><module>a</module></modules><properties><slow>Slow</slow><junit>5.10</junit></properties><dependencies></dependencies>
			<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version>
			<configuration><excludedGroups>${slow}</excludedGroups></configuration></plugin></plugins></build></project>`,
		"build.gradle":    "plugins { id 'java' }\ndependencies {\n  testImplementation 'a:b:1'\n}\ntest {\n  useJUnitPlatform()\n}\n",
		"settings.gradle": "include 'a',\n  'b'\n",
	}, []edit{
		{"pom.xml", "</configuration>", "<excludes><exclude>**/A*</exclude></excludes></configuration>", "settings"},
		{"pom.xml", "</properties>", "<skipTests>true</skipTests></properties>", "settings"},
		{"pom.xml", "Slow", "Fast", "settings"},
		{"pom.xml", "<module>a</module>", "", "settings"},
		{".mvn/maven.config", "", "-DskipTests\n", "settings"},
		{"build.gradle", "test {", "test {\n  exclude '**/A*'", "settings"},
		{"build.gradle", "Platform()", "Platform { excludeTags 'slow' }", "settings"},
		{"build.gradle", "test {", "tasks.withType(Test).configureEach { enabled = false }\ntest {", "settings"},
		{"build.gradle", "test {", "test.onlyIf { false }\ntest {", "settings"},
		{"settings.gradle", ",\n  'b'", "", "settings"},

		{"pom.xml", "</dependencies>", "<dependency><artifactId>b</artifactId><scope>test</scope></dependency></dependencies>", ""},
		{"pom.xml", "5.10", "5.11", ""},
		{"pom.xml", "3.2.5", "3.5.2", ""},
		{"pom.xml", "</modules>", "<module>b</module></modules>", ""},
		{"b/pom.xml", "", "<project><artifactId>b</artifactId></project>", ""},
		{"build.gradle", "'a:b:1'", "'a:b:2'\n  testImplementation(kotlin(\"test\")) // for the test", ""},
		{"build.gradle", "test {", "test {\n  testLogging { events 'failed' }", ""},
		{"c/build.gradle.kts", "", "tasks.named<Test>(\"test\") {\n  useJUnitPlatform()\n}\n", ""},
		{"settings.gradle", "'b'", "'b', 'c'", ""},
	})
}

func TestAddingToAClassOfTests(t *testing.T) {
	const java, csharp, swift, ruby = "src/test/java/ATest.java", "A.Tests/ATests.cs", "Tests/ATests/ATests.swift", "spec/a_spec.rb"
	expectEdits(t, "make test", gittest.Files{
		java:   "import a.B;\n\nclass ATest {\n  @Test\n  void a() {\n    assertEquals(2, a());\n  }\n}\n",
		csharp: "using Xunit;\npublic class ATests\n{\n    [Fact]\n    public void A()\n    {\n        Assert.Equal(2, A());\n    }\n}\n",
		swift:  "final class ATests: XCTestCase {\n    func testA() {\n        XCTAssertEqual(a(), 2)\n    }\n}\n",
		ruby:   "RSpec.describe A do\n  it \"is 2\" do\n    expect(a).to eq(2)\n  end\nend\n",
	}, []edit{
		{java, "  @Test", "  @Test\n  @DisplayName(\"b\")\n  void b() {\n    b();\n  }\n\n  @Test", ""},
		{java, "a.B;", "a.B;\nimport static a.C.d;", ""},
		{csharp, "    [Fact]", "    [Fact]\n    public void B()\n    {\n        B();\n    }\n    [Fact]", ""},
		{swift, "    func", "    func testB() {\n        b()\n    }\n    func", ""},
		{ruby, "  end\n", "  end\n\n  it \"is 4\" do\n    expect(b).to eq(4)\n  end\n", ""},

		{java, "  @Test", "  @Disabled\n  @Test", "rewritten"},
		{java, "  void", "  @Disabled\n  void", "rewritten"},
		{java, "(2,", "(3,", "rewritten"},
		{csharp, "[Fact]", "[Fact(Skip = \"no\")]", "rewritten"},
		{swift, "testA", "skipA", "rewritten"},
		{ruby, "  it", "  xit", "rewritten"},
		{".rspec", "", "--exclude-pattern spec/a_spec.rb\n", "settings"},
	})
}
