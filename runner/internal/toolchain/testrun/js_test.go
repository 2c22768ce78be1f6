//go:build real

package testrun

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain/runners"
)

// useTools puts what "make test-real" installs on the PATH. It returns how a command begins that needs node_modules.
func useTools(t *testing.T) (link string) {
	t.Helper()
	const list = string(os.PathListSeparator)
	tools := os.Getenv("LOOP_TOOLS")
	t.Setenv("PATH", pinnedPython(t)+list+os.Getenv("PATH")+list+filepath.Join(tools, "bin"))
	t.Setenv("npm_config_update_notifier", "false")
	t.Setenv("npm_config_offline", "true")
	return "ln -s " + shell.Quote(filepath.Join(tools, "js", "node_modules")) + " . && "
}

func scripts(test string) gittest.Files {
	return gittest.Files{"package.json": `{"name": "calc", "scripts": {"test": "` + test + `"}}`}
}

func with(all ...gittest.Files) gittest.Files {
	files := gittest.Files{}
	for _, more := range all {
		maps.Copy(files, more)
	}
	return files
}

func TestRealVitest(t *testing.T) {
	link := useTools(t)
	test := func(src string) gittest.Files {
		return gittest.Files{"src/a.test.ts": "import {test, describe, expect, afterAll} from 'vitest'\n" + src}
	}
	const passes, a = "\ntest('a', () => {})", "src/a.test.ts::"
	all := link + "npx vitest"
	other := gittest.Files{"b.test.js": "import {test} from 'vitest'" + passes}
	runExamples(t, with(scripts("vitest run && echo done"), gittest.Files{"src/calc.ts": "export const one: number = 1"}), map[string]example{
		"outcomes": {
			all + " --bail 1", test("test('a', () => expect(1 as number).toBe(2)); describe('g', () => { test('b', () => {}); test.skip('b', () => {}); test.todo('c') })"),
			a + "a failed, " + a + "g > b passed, " + a + "g > b #2 skipped, " + a + "g > c skipped", "expected 1 to be 2",
		},
		"missing file":     {all, with(other, test("import {f} from './shapes'; f()"+passes)), "b.test.js::a passed, unbuilt", ""},
		"missing name":     {all, test("import {f} from './calc'; f()" + passes), "unbuilt", ""},
		"missing library":  {all, test("import {f} from 'left-pad'; f()" + passes), "library", ""},
		"syntax error":     {all, test("test('a', (=> {"), "broken", ""},
		"only":             {all, test("test.only('b', () => {})" + passes), a + "b skipped, " + a + "a skipped, broken", ""},
		"a hook fails":     {all, test("describe('g', () => { afterAll(() => { throw 1 });" + passes + "})"), a + "g > a passed, exited", ""},
		"no tests":         {all, nil, "none", ""},
		"an empty file":    {all, test(""), "none", ""},
		"no match":         {all + " -t other", test(passes), "none", ""},
		"narrowed":         {runners.Narrow([]string{all}, []string{"src/a.test.ts"})[0], with(other, test(passes)), a + "a passed", ""},
		"narrowed by npm":  {runners.Narrow([]string{link + "npm test"}, []string{"src/a.test.ts"})[0], with(other, test(passes)), a + "a passed", "done"},
		"behind pnpm":      {link + "pnpm test", test(passes), a + "a passed", ""},
		"behind yarn":      {link + "yarn test", test(passes), a + "a passed", ""},
		"stray TAP":        {link + "npm test", test("test('a', () => console.log('TAP version 13\\nnot ok 1'))"), a + "a passed", "not ok 1"},
		"in a subfolder":   {link + "cd src && timeout 200 ../node_modules/.bin/vitest run", test(passes), a + "a passed", ""},
		"with JUnit's too": {all + " --reporter=junit --outputFile=out/a.xml && test -s out/a.xml", test(passes), a + "a passed", ""},
	})
}

func TestRealJest(t *testing.T) {
	link := useTools(t)
	test := func(src string) gittest.Files { return gittest.Files{"a.test.js": src} }
	const passes, a = "\ntest('a', () => {})", "a.test.js::"
	all := link + "npx jest"
	other := gittest.Files{"b.test.js": passes}
	runExamples(t, with(scripts("NODE_OPTIONS=--no-warnings jest && false"), gittest.Files{"calc.js": ""}), map[string]example{
		"outcomes": {
			all + " --bail", with(other, test("test('a', () => expect(1).toBe(2)); describe('g', () => { test.skip('b', () => {}); test.todo('c') })")),
			a + "a failed, " + a + "g > b skipped, " + a + "g > c skipped, b.test.js::a passed", "Expected: 2",
		},
		"missing file":     {all, test("require('./shapes')" + passes), "unbuilt", ""},
		"missing name":     {all, test("require('./calc').f()" + passes), "unbuilt", ""},
		"missing library":  {all, test("require('left-pad')" + passes), "library", ""},
		"import in a test": {all, test("test('a', () => { require('left-pad/x') })"), a + "a failed left-pad", ""},
		"syntax error":     {all, test("test('a', (=> {"), "broken", ""},
		"only":             {all, test("test.only('b', () => {})" + passes), a + "b passed, " + a + "a skipped, broken", ""},
		"early exit":       {all, test("process.exit(0)" + passes), "none", ""},
		"no tests":         {all, nil, "none", ""},
		"narrowed":         {runners.Narrow([]string{all}, []string{"a.test.js"})[0], with(other, test(passes)), a + "a passed", ""},
		"narrowed by npm":  {runners.Narrow([]string{link + "npm test"}, []string{"a.test.js"})[0], with(other, test(passes)), a + "a passed, exited", ""},
	})
}

func TestRealTSJest(t *testing.T) {
	link := useTools(t)
	test := func(src string) gittest.Files { return gittest.Files{"a.test.ts": src + "\ntest('a', () => {})"} }
	all := link + "npx jest"
	runExamples(t, gittest.Files{
		"package.json":  `{"jest": {"preset": "ts-jest"}}`,
		"tsconfig.json": `{"compilerOptions": {"strict": true, "esModuleInterop": true, "skipLibCheck": true, "types": ["jest"]}}`,
		"calc.ts":       "export const same = (n: number) => n",
	}, map[string]example{
		"passes":          {all, test("import {same} from './calc'; same(1)"), "a.test.ts::a passed", ""},
		"another type":    {all, test("import {same} from './calc'; const s: string = same('a')"), "unbuilt", "TS2345"},
		"missing file":    {all, test("import {f} from './shapes'; f(n => n)"), "unbuilt", "TS2307"},
		"missing library": {all, test("import {f} from 'left-pad'; f()"), "library", "TS2307"},
		"syntax error":    {all, test("import {f} from './calc'; f(1 2)"), "broken", "TS1005"},
	})
}

func TestRealMocha(t *testing.T) {
	link := useTools(t)
	test := func(src string) gittest.Files { return gittest.Files{"test/a.js": src} }
	const passes = "\nit('a', () => {})"
	const a, b = "test/a.js::", "test/b.js::a passed"
	all := link + "npx mocha"
	other := gittest.Files{"test/b.js": passes}
	outcomes := with(other, test("describe('g', () => { it('a', () => { throw Error('no') }); it('a', () => {}); it('b') }); describe.skip('h', () => { it('c', () => {}) })"))
	const want = a + "g > a failed, " + a + "g > a #2 passed, " + a + "g > b skipped, " + a + "h > c skipped, " + b
	narrowed := func(suite string) string { return runners.Narrow([]string{link + suite}, []string{"test/a.js"})[0] }
	runExamples(t, with(scripts("mocha --no-warnings -R tap"), gittest.Files{"calc.js": ""}), map[string]example{
		"outcomes":        {all, with(outcomes, gittest.Files{".mocharc.yml": "bail: true\nretries: 1"}), want, "Error: no"},
		"in parallel":     {all + " --parallel --jobs 2", outcomes, want, ""},
		"missing file":    {all, with(other, test("describe('g', () => {"+passes+"; require('../shapes') })")), b + ", unbuilt", "shapes"},
		"missing name":    {all, gittest.Files{"test/a.mjs": "import {f} from '../calc.js'" + passes}, "unbuilt", ""},
		"missing library": {all, test("require('left-pad')" + passes), "library", ""},
		"syntax error":    {all, with(other, test("it('a', (=> {")), b + ", broken", ""},
		"only":            {all + " --no-forbid-only", with(other, test("it.only('b', () => {})"+passes)), b + ", broken", ""},
		"set-up fails":    {all, test("describe('g', () => { before(() => require('../calc').f());" + passes + "})"), a + "g > a failed", ""},
		"clean-up fails":  {all, test("describe('g', () => { after(() => { throw 1 });" + passes + "})"), a + "g > a passed, exited", ""},
		"early exit":      {all, test(passes + "; it('b', () => process.exit(0))"), a + "a passed, exited", ""},
		"no tests":        {all, nil, "none", ""},
		"no match":        {all + " -g other", test(passes), "none", ""},
		"narrowed, with set-up": {
			narrowed("npm test"), with(other, test("it('a', () => ready())"), gittest.Files{"test/setup.js": "before(() => { global.ready = () => {} })"}), a + "a passed", "ok 1",
		},
		"narrowed beside jest": {narrowed("npm test"), with(scripts("jest && mocha"), other, test(passes)), a + "a passed", ""},
		"behind make":          {link + "make", with(gittest.Files{"Makefile": "all:\n\tnode_modules/.bin/mocha"}, test(passes)), a + "a passed", ""},
	})
}

func TestRealNodeTest(t *testing.T) {
	useTools(t)
	t.Run("installed", testNodeTest)
	current, err := os.Readlink(filepath.Join(os.Getenv("LOOP_TOOLS"), "bin", "node-current"))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(current)+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Run("current", testNodeTest)
}

func testNodeTest(t *testing.T) {
	test := func(src string) gittest.Files {
		return gittest.Files{"a.test.js": "const {test, describe, before, after} = require('node:test')\n" + src}
	}
	const all = "node --test"
	const a = "a.test.js::"
	const passes = "test('a', () => {})"
	const junit = all + ` --test-reporter=junit --test-reporter-destination="$LOOP_JUNIT"`
	other := gittest.Files{"test/b.mjs": "import test from 'node:test'\n" + passes}
	outcomes := test("test('a', t => t.test('s')); describe('g', () => { test('b', () => { throw Error('no') }); test.skip('c'); test.todo('d') })")
	const want = a + "a > s passed, " + a + "a passed, " + a + "g > b failed, " + a + "g > c skipped, " + a + "g > d skipped"
	runExamples(t, with(scripts(all), gittest.Files{"calc.mjs": ""}), map[string]example{
		"behind npm":       {"npm test", with(outcomes, other), want + ", test/b.mjs::a passed", "no"},
		"with JUnit's too": {junit, outcomes, want, ""},
		"its own reporter": {"make", with(makefile(all+" --test-reporter tap | grep '^ok 1'"), test(passes)), a + "a passed", "ok 1"},
		"a file by itself": {"node a.test.js", outcomes, want, ""},
		"narrowed by npm":  {runners.Narrow([]string{"npm test"}, []string{"test/b.mjs"})[0], with(outcomes, other), "test/b.mjs::a passed", ""},
		"compiled first":   {runners.Narrow([]string{all + " a.test.js"}, []string{"src/a.test.ts"})[0], test(passes), a + "a passed", ""},
		"missing file":     {all, test("require('./shapes')"), "unbuilt", ""},
		"missing name":     {all, gittest.Files{"a.test.mjs": "import {f} from './calc.mjs'"}, "unbuilt", ""},
		"missing library":  {all, test("require('left-pad')"), "library", ""},
		"import in a test": {all, test("test('a', () => require('left-pad'))"), a + "a failed left-pad", ""},
		"syntax error":     {junit, test("test('a', (=> {"), "broken", ""},
		"set-up fails":     {all, test("describe('g', () => { before(() => require('left-pad'));" + passes + "})"), a + "g > a failed left-pad", ""},
		"clean-up fails":   {all, test("describe('g', () => { after(() => { throw 1 });" + passes + "})"), a + "g > a passed, exited", ""},
		"an empty file":    {all, test(""), "none", ""},
		"no file":          {all + " b.test.js", nil, "none", ""},
	})
}

func TestRealIDsOfTAPStillNameNodeTests(t *testing.T) {
	useTools(t)
	dir := gittest.New(t, gittest.Files{"a.test.js": "const {test, describe} = require('node:test'); describe('g', () => test('a', () => {}))"})
	reports, err := Bench{Dir: dir, Limit: time.Minute, Log: io.Discard}.Run(t.Context(), []string{"node --test --test-reporter=tap"})
	if got := reports.Current([]string{"tap::g > a"}); err != nil || got[0] != "a.test.js::g > a" {
		t.Errorf("got %q, %v", got, err)
	}
}
