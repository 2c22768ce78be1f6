//go:build real

package testrun

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/loop/loop/runner/internal/gittest"
	"github.com/loop/loop/runner/internal/shell"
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
	all, other := link+"npx vitest", gittest.Files{"b.test.js": "import {test} from 'vitest'" + passes}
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
		"narrowed":         {Narrow([]string{all}, []string{"src/a.test.ts"})[0], with(other, test(passes)), a + "a passed", ""},
		"narrowed by npm":  {Narrow([]string{link + "npm test"}, []string{"src/a.test.ts"})[0], with(other, test(passes)), a + "a passed", "done"},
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
	all, other := link+"npx jest", gittest.Files{"b.test.js": passes}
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
		"narrowed":         {Narrow([]string{all}, []string{"a.test.js"})[0], with(other, test(passes)), a + "a passed", ""},
		"narrowed by npm":  {Narrow([]string{link + "npm test"}, []string{"a.test.js"})[0], with(other, test(passes)), a + "a passed, exited", ""},
	})
}

func TestRealNodeTest(t *testing.T) {
	useTools(t)
	test := func(src string) gittest.Files {
		return gittest.Files{"a.test.js": "const {test, describe} = require('node:test')\n" + src}
	}
	const tap, junit = "node --test --test-reporter=tap", `node --test --test-reporter=junit --test-reporter-destination="$LOOP_JUNIT"`
	outcomes := test("test('a', () => {}); describe('g', () => { test('b', () => { throw new Error('no') }); test.skip('c'); test.todo('d') })")
	runExamples(t, scripts(tap), map[string]example{
		"TAP":             {"npm test", outcomes, "tap::a passed, tap::g > b failed, tap::g > c skipped, tap::g > d skipped", ""},
		"JUnit":           {junit, outcomes, "junit::a passed, junit::g > b failed, junit::g > c skipped, junit::g > d skipped", ""},
		"both":            {junit + " --test-reporter=tap --test-reporter-destination=stdout", test("test('a')"), "junit::a passed", ""},
		"missing file":    {tap, test("require('./shapes')"), "unbuilt", ""},
		"missing library": {tap, test("require('left-pad')"), "library", ""},
		"syntax error":    {tap, test("test('a', (=> {"), "broken", ""},
		"JUnit's error":   {junit, test("test('a', (=> {"), "broken", ""},
		"an empty file":   {tap, test(""), "none", ""},
		"no tests":        {junit, nil, "none", ""},
	})
}
