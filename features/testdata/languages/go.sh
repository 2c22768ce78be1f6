# What the catalogue needs in Go, beyond the agent's own helpers.

# first_in_test NAME STATEMENT
first_in_test() { edit "$(test_of "$1")" "s|testing.T) {|& $2;|"; }
skip_test() { first_in_test "$1" 't.Skip()'; }

random_subtest() {
	edit "$(test_of "$1")" 's/^import.*/import ("testing"; "time")/'
	first_in_test "$1" 't.Run(time.Now().String(), func(*testing.T) {})'
}

# add_dependency PACKAGE NAME: require what loop itself does, all of which is in the module cache, and import one package.
add_dependency() {
	sed '1s|.*|module example.com/calc|' "$SOURCE_FOLDER/go.mod" >go.mod
	cp "$SOURCE_FOLDER/go.sum" .
	printf 'package %s\n\nimport _ "%s"\n' "$(lower "$2")" "$1" >"$(lower "$2")/dependency.go"
}

# on_load NAME STATEMENT: have the code run a statement before any test.
on_load() { printf 'package %s\n\nimport "os"\n\nfunc init() { %s }\n' "$(lower "$1")" "$2" >"$(lower "$1")/load.go"; }
exit_early() { on_load "$1" 'os.Exit(0)'; }

# flaky_test NAME WHEN: a test that fails in the runs whose count, from 0, makes "n WHEN" true.
flaky_test() {
	mkdir -p "$(lower "$1")"
	cat >"$(test_of "$1")" <<-EOT
		package $(lower "$1")

		import ("os"; "testing")

		func Test$1(t *testing.T) {
		runs, _ := os.ReadFile("$SCRATCH/runs")
		os.WriteFile("$SCRATCH/runs", append(runs, '.'), 0o600)
		if n := len(runs); n $2 { t.Fail() }
		}
	EOT
}
