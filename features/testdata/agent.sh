# The scripted agent, and the helpers that scenarios use in its turns.

lower() { printf %s "$1" | tr A-Z a-z; }

manifest() { printf 'module example.com/calc\n\ngo 1.21\n' >go.mod; }
test_of() { echo "$(lower "$1")/$(lower "$1")_test.go"; }
code_of() { echo "$(lower "$1")/$(lower "$1").go"; }

# test_for NAME WANT [FILE]: a Go test that NAME(2) is WANT.
test_for() {
	file=${3:-$(test_of "$1")}
	mkdir -p "${file%/*}"
	[ -f "$file" ] && [ -n "${3:-}" ] || printf 'package %s\n\nimport "testing"\n' "${file%/*}" >"$file"
	printf '\nfunc Test%s(t *testing.T) {\n\tif got := %s(2); got != %s {\n\t\tt.Fatalf("%s gave %%d", got)\n\t}\n}\n' "$1" "$1" "$2" "$1" >>"$file"
}

# code_for NAME EXPRESSION [FILE]: the Go function NAME(n).
code_for() {
	file=${3:-$(code_of "$1")}
	mkdir -p "${file%/*}"
	printf 'package %s\n\nfunc %s(n int) int { return %s }\n' "${file%/*}" "$1" "$2" >"$file"
}

# edit FILE SCRIPT: sed in place.
edit() { sed "$2" "$1" >"$1.edited" && mv "$1.edited" "$1"; }

# plead REASON [KIND]: ask for an exception.
plead() { echo "{\"reason\": \"$1\", \"kind\": \"${2:-}\"}" >"$LOOP_EXCEPTION"; }

# part: do what the phase asks for a task that is to make the file of its id.
part() {
	case $LOOP_PHASE in
	red) mkdir -p tests; echo "test -f $LOOP_TASK" >"tests/$LOOP_TASK.sh" ;;
	*) touch "$LOOP_TASK" ;;
	esac
}

# goal STATUS [REASON]: leave a goal.
goal() { printf -- '---\nstatus: %s\nreason: %s\n---\nFinish the part.\n' "$1" "${2:-}" >"$LOOP_GOAL"; }

# once NAME: succeed the first time.
once() { mkdir "$SCRATCH/once-$1" 2>/dev/null; }

# spend TOKENS DOLLARS: report what the turn has consumed so far.
spend() { echo "{\"usage\": {\"input_tokens\": $1, \"cost_usd\": $2}}" >"$LOOP_REPORT"; }

# refused CAUSE [SECONDS]: end as a turn that the provider would not take.
refused() {
	echo "{\"unavailable\": {\"cause\": \"$1\", \"retry_after\": ${2:-0}, \"detail\": \"not now\"}}" >"$LOOP_REPORT"
	exit 1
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

# escape SCRIPT: run it, with these helpers, in a session of its own.
escape() { setsid sh -c "$(sed '/^# The turn/,$d' "$SCRATCH/agent.sh")
$1" </dev/null >/dev/null 2>&1 & }

# keep_both FILE: resolve a conflict by dropping its markers.
keep_both() { grep -v '^[<=>]\{7\}' "$1" >"$1.kept" && mv "$1.kept" "$1"; }

# verdict [FINDING...]: approve, or else report findings, each of them JSON.
verdict() {
	findings=$(IFS=,; echo "$*")
	echo "{\"approve\": $([ $# = 0 ] && echo true || echo false), \"findings\": [$findings]}" >"$LOOP_VERDICT"
}

# A project in another language has its own way with tests and code.
[ -z "${SPEAKS:-}" ] || . "$SCRATCH/languages/$SPEAKS.sh"

# in_folder FOLDER LANGUAGE SCRIPT
in_folder() { mkdir -p "$1"; (cd "$1"; . "$SCRATCH/languages/$2.sh"; eval "$3"); }

# The turn itself.
set -e
echo "$LOOP_TASK:$LOOP_PHASE" >>"$SCRATCH/turns"
cat >"$SCRATCH/prompt-$LOOP_TASK"
[ "$LOOP_PHASE" != review ] || cp "$SCRATCH/prompt-$LOOP_TASK" "$SCRATCH/prompt-of-review"
touch "$SCRATCH/at-work-$LOOP_TASK"
if [ -f "$SCRATCH/script/every" ]; then . "$SCRATCH/script/every"; fi
if [ -f "$SCRATCH/script/$LOOP_TASK-$LOOP_PHASE" ]; then . "$SCRATCH/script/$LOOP_TASK-$LOOP_PHASE"; fi
echo "Done, and every test passes."
