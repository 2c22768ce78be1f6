# The agent's helpers for Rust, with each function's test in the function's file.

manifest() {
	printf '[package]\nname = "calc"\nedition = "2021"\nversion = "0.1.0"\n\n[lib]\ndoctest = false\n' >Cargo.toml
	printf 'target\nCargo.lock\n' >.gitignore
	mkdir src
	touch src/lib.rs
}
code_of() { echo "src/$(lower "$1").rs"; }
test_of() { code_of "$1"; }

module() {
	touch "$(code_of "$1")"
	grep -q "mod $(lower "$1");" src/lib.rs || echo "pub mod $(lower "$1");" >>src/lib.rs
}

test_for() {
	module "$1"
	code=$(sed '/^#\[test\]/,$d' "$(code_of "$1")")
	printf '%s\n#[test]\nfn of_two() {\n    assert_eq!(%s(2), %s);\n}\n' "$code" "$(lower "$1")" "$2" >"$(code_of "$1")"
}

code_for() {
	module "$1"
	tests=$(sed -n '/^#\[test\]/,$p' "$(code_of "$1")")
	printf 'pub fn %s(n: i32) -> i32 {\n    %s\n}\n%s\n' "$(lower "$1")" "$2" "$tests" >"$(code_of "$1")"
}
