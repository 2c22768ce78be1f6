//go:build real

package testrun

import (
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain/runners"
)

func crate(name string) string {
	return "[package]\nname = \"" + name + "\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
}

func TestRealCargo(t *testing.T) {
	useTools(t)
	t.Setenv("CARGO_NET_OFFLINE", "true")
	test := func(src string) gittest.Files { return gittest.Files{"tests/a.rs": src} }
	const all, passes = "cargo test", "\n#[test] fn a() {}"
	const example1 = "/// ```\n/// assert!(true);\n/// ```\n"
	runExamples(t, gittest.Files{"Cargo.toml": crate("my-calc"), "src/lib.rs": ""}, map[string]example{
		"outcomes": {
			"cargo test -q -- --nocapture", with(test("#[test] #[should_panic] fn a() { panic!() }\n#[test] #[ignore = \"slow\"] fn b() {}"), gittest.Files{
				"src/lib.rs": example1 + example1 + "pub fn f() {}\n#[cfg(test)] mod tests { #[test] fn c() { println!(\"test x ... ok\"); assert_eq!(1, 2) } }",
			}),
			"src/lib.rs::tests::c failed, tests/a.rs::a passed, tests/a.rs::b skipped, src/lib.rs::f (doc) passed, src/lib.rs::f (doc) #2 passed", "left: 1",
		},
		"a workspace": {"cd w && cargo test", gittest.Files{
			"w/Cargo.toml":   "[workspace]\nmembers = [\"x\", \"y\"]\n",
			"w/x/Cargo.toml": crate("x"), "w/x/src/lib.rs": example1 + "pub fn f() {}", "w/x/tests/a.rs": passes,
			"w/y/Cargo.toml": crate("y"), "w/y/src/lib.rs": "", "w/y/tests/a.rs": passes,
		}, "w/x/tests/a.rs::a passed, w/y/tests/a.rs::a passed, w/x/src/lib.rs::f (doc) passed", ""},
		"missing name":       {all, test("use my_calc::double;" + passes), "unbuilt", "double"},
		"missing inline":     {all, gittest.Files{"src/lib.rs": "#[test] fn a() { double(2); }"}, "unbuilt", ""},
		"missing module":     {all, gittest.Files{"src/lib.rs": "mod t { use super::*; #[test] fn a() { shapes::f(); } }"}, "module shapes", ""},
		"missing crate":      {all, test("use rand::Rng;" + passes), "library", ""},
		"missing dependency": {all, gittest.Files{"Cargo.toml": crate("c") + "[dependencies]\nx = { path = \"x\" }\n"}, "library", ""},
		"missing import":     {all, test("#[test] fn a() { HashMap::new(); }"), "broken", ""},
		"syntax error":       {all, test("#[test] fn a( {"), "broken", ""},
		"early exit":         {all, test("#[test] fn a() { std::process::exit(0) }"), "tests/a.rs::a failed", ""},
		"the tests behind a crash": {all, with(test(passes), gittest.Files{
			"src/lib.rs": "#[test] fn a() { std::process::abort() }\n#[test] fn ab() {}\n#[test] fn c() { std::process::exit(1) }\n#[test] fn d() { panic!() }",
		}), "src/lib.rs::a failed, src/lib.rs::ab passed, src/lib.rs::c failed, src/lib.rs::d failed, tests/a.rs::a passed", ""},
		"no tests": {all, nil, "none", ""},
		"no file":  {"cargo test --test b", nil, "none", ""},
		"narrowed": {runners.Narrow([]string{all}, []string{"tests/a.rs"})[0], with(test(passes), gittest.Files{"tests/b.rs": "}"}), "tests/a.rs::a passed", ""},
	})
}
