# The scripted agent, and the helpers that scenarios use in its turns.

lower() { printf %s "$1" | tr A-Z a-z; }

# test_for NAME WANT [FILE]: a Go test that NAME(2) is WANT.
test_for() {
	file=${3:-$(lower "$1")/$(lower "$1")_test.go}
	mkdir -p "${file%/*}"
	[ -f "$file" ] && [ -n "${3:-}" ] || printf 'package %s\n\nimport "testing"\n' "${file%/*}" >"$file"
	printf '\nfunc Test%s(t *testing.T) {\n\tif got := %s(2); got != %s {\n\t\tt.Fatalf("%s gave %%d", got)\n\t}\n}\n' "$1" "$1" "$2" "$1" >>"$file"
}

# code_for NAME EXPRESSION [FILE]: the Go function NAME(n).
code_for() {
	file=${3:-$(lower "$1")/$(lower "$1").go}
	mkdir -p "${file%/*}"
	printf 'package %s\n\nfunc %s(n int) int { return %s }\n' "${file%/*}" "$1" "$2" >"$file"
}

await() { until [ -e "$SCRATCH/$1" ]; do sleep 0.05; done; }

# meet TASK: wait until that task's agent is at work too.
meet() { await "at-work-$1"; }

# stall: hold the first time until the scenario ends it or says "go".
stall() {
	[ ! -e "$SCRATCH/stalled" ] || return 0
	echo $$ >"$SCRATCH/pid"
	mv "$SCRATCH/pid" "$SCRATCH/stalled"
	await go
}

# keep_both FILE: resolve a conflict by dropping its markers.
keep_both() { grep -v '^[<=>]\{7\}' "$1" >"$1.kept" && mv "$1.kept" "$1"; }

# The turn itself.
set -e
echo "$LOOP_TASK:$LOOP_PHASE" >>"$SCRATCH/turns"
cat >"$SCRATCH/prompt-$LOOP_TASK"
touch "$SCRATCH/at-work-$LOOP_TASK"
if [ -f "$SCRATCH/script/$LOOP_TASK-$LOOP_PHASE" ]; then . "$SCRATCH/script/$LOOP_TASK-$LOOP_PHASE"; fi
echo "Done, and every test passes."
