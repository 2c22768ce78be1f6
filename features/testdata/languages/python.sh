# The agent's helpers for Python, with pytest.

manifest() {
	printf '[project]\nname = "calc"\ndependencies = []\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n' >pyproject.toml
	mkdir calc tests
	touch calc/__init__.py
}
test_of() { echo "tests/test_$(lower "$1").py"; }
code_of() { echo "calc/$(lower "$1").py"; }

test_for() {
	f=$(lower "$1") file=${3:-$(test_of "$1")}
	[ -n "${3:-}" ] || : >"$file"
	printf 'from calc.%s import %s\n\n\ndef %s():\n    assert %s(%s) == %s\n' "$f" "$f" "${4:-test_$f}" "$f" "${5:-2}" "$2" >>"$file"
}
code_for() { printf 'def %s(n):\n    return %s\n' "$(lower "$1")" "$2" >"$(code_of "$1")"; }

first_in_test() { edit "$(test_of "$1")" "s|^    assert|    $2\\n&|"; }
skip_test() { edit "$(test_of "$1")" 's|^def|import pytest\n@pytest.mark.skip\n&|'; }
exit_early() { printf 'import os\nos._exit(0)\n' >>"$(code_of "$1")"; }

add_dependency() {
	edit pyproject.toml "s/= \[\]/= [\"$1>=2\"]/"
	echo "import $1" >>"$(test_of "$2")"
}

flaky_test() {
	cat >"$(test_of "$1")" <<-EOT
		def test_$(lower "$1")():
		    with open("$SCRATCH/runs", "a") as runs:
		        n = runs.tell()
		        runs.write(".")
		    assert not n $2
	EOT
}
