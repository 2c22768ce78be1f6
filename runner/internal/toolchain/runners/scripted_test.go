package runners

import (
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

func TestRecogniseUnittestMochaAndNode(t *testing.T) {
	for command, want := range map[string]bool{
		"python3 -W error -m unittest -v": true, "uv run --group dev python -m unittest discover": true, "coverage run --branch -m unittest": true,
		"./manage.py test": true, "poetry run python site/manage.py test shop": true, "npx mocha": true, "node --import tsx --test": true,
		"python -I -m unittest": false, "python manage.py testserver": false, "python manage.py migrate": false, "node tool.js --test": false,
	} {
		if Known(command) != want {
			t.Errorf("%s: want %t", command, want)
		}
	}
}

func TestNarrowAndTypeUnittest(t *testing.T) {
	for _, c := range []struct{ suite, paths, narrowed, typed string }{
		{"python3 -m unittest -v", "t/test_a.py", "LOOP_TEST_FILES=t/test_a.py python3 -m unittest -v", "python3 -m unittest discover -v -s ./t -t ./t -p test_a.py"},
		{"python -m unittest discover -s t", "t/test_a.py", "LOOP_TEST_FILES=t/test_a.py python -m unittest discover -s t", "python -m unittest discover -s t -p test_a.py"},
		{"python -m unittest", "test_a.py test_b.py", "LOOP_TEST_FILES='test_a.py|test_b.py' python -m unittest", "python -m unittest"},
		{"python -m unittest t.test_b", "t/test_a.py", "python -m unittest t/test_a.py", "python -m unittest t/test_a.py"},
		{"cd s && ./manage.py test --noinput", "s/a/tests.py", "cd s && LOOP_TEST_FILES=s/a/tests.py ./manage.py test --noinput", "cd s && ./manage.py test ./a --noinput -p tests.py"},
	} {
		narrowed := Narrow([]string{c.suite}, strings.Fields(c.paths))[0]
		if typed := (Terminal{}).Type(narrowed).Command; narrowed != c.narrowed || typed != c.typed {
			t.Errorf("%s: got %q and %q", c.suite, narrowed, typed)
		}
	}
	twice := []string{"python -m unittest discover -s a && python -m unittest discover -s b"}
	if got := Narrow(twice, []string{"b/test_a.py"}); !slices.Equal(got, twice) {
		t.Errorf("got %q", got)
	}
}

func TestMochaIsTypedWholeWhereAFileSetsUp(t *testing.T) {
	terminal := Terminal{Dir: gittest.New(t, gittest.Files{"test/setup.js": "global.expect = 1"})}
	got := terminal.Type(Narrow([]string{"npx mocha"}, []string{"test/a.js"})[0])
	if got.Command != "npx mocha" || !slices.Equal(got.Only, []string{"test/a.js"}) {
		t.Errorf("got %+v", got)
	}
}

func TestTypeErrors(t *testing.T) {
	for want, messages := range map[results.FaultKind][]string{
		results.Unbuilt: {
			"TS2322: Type 'number' is not assignable", "TS1192: Module has no default export",
			"TS7006: Parameter 'n' has an 'any' type\na.ts:1:1 - error TS2307: Cannot find module './b' or its types",
		},
		results.MissingLibrary: {"TS2322: Type\na.ts:2:1 - error TS2307: Cannot find module 'left-pad' or its types"},
		results.Broken:         {"TS2305: Module has no exported member\na.ts(2,1): error TS1005: ',' expected", "TS2304: Cannot find name 'f'", "TS6133: 'a' is never read"},
	} {
		for _, message := range messages {
			if f := jsFault(t.TempDir(), "a.ts", "a.ts:1:1 - error "+message); f.Kind != want {
				t.Errorf("%s: got %+v", message, f)
			}
		}
	}
}

func TestCompiledTestIsInItsSource(t *testing.T) {
	test := results.Test{Name: "adds", Home: "dist/a.test.js", Declaration: byTitle{}}
	src := []byte("it('adds', f)")
	if !test.In("src/a.test.ts", src) || test.In("src/b.test.ts", src) {
		t.Error("it is not in its source alone")
	}
}

func TestRanAsTests(t *testing.T) {
	ids := []string{"ab-test.js::adds", "src/sum.ts::adds", "testcalc.py::T::test_a", "testimonials.py::testimonials.show"}
	for file, want := range map[string]bool{"ab-test.js": true, "testcalc.py": true, "test.py": false, "src/sum.ts": false, "testimonials.py": false} {
		if RanAsTests(file, ids) != want {
			t.Errorf("%s: want %t", file, want)
		}
	}
}

func TestFormerIDs(t *testing.T) {
	passed := func(id, title string) results.Test {
		return results.Test{ID: id, Name: title, Title: title, Outcome: results.Passed}
	}
	r := newReport("")
	r.Tests = []results.Test{passed("a.js::g > adds", "adds"), passed("b.js::g > adds", "adds"), passed("b.js::h > one", "one"), passed("c.py::T::test_a", "test_a")}
	r.noteFormerIDs([]results.Test{passed("tap::g > adds", "adds"), passed("tap::g > adds #2", "adds"), passed("tap::h one", "h one"), passed("c.T::test_a", "test_a")})
	got := results.Reports{r.Report}.Current([]string{"tap::g > adds #2", "tap::h one #3", "c.T::test_a", "a.js::g > adds", "tap::gone"})
	if want := []string{"b.js::g > adds", "b.js::h > one", "c.py::T::test_a", "a.js::g > adds", "tap::gone"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
