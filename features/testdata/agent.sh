# The scripted agent, and the helpers behind the actions in actions_test.go.

lower() { printf %s "$1" | tr A-Z a-z; }

manifest() { printf 'module example.com/calc\n\ngo 1.21\n' >go.mod; }
test_of() { echo "$(lower "$1")/$(lower "$1")_test.go"; }
code_of() { echo "$(lower "$1")/$(lower "$1").go"; }

# test_for NAME WANT [FILE [TEST [ARGUMENT]]]: a Go test that NAME(2) is WANT.
test_for() {
	file=${3:-$(test_of "$1")}
	mkdir -p "${file%/*}"
	[ -f "$file" ] && [ -n "${3:-}" ] || printf 'package %s\n\nimport "testing"\n' "${file%/*}" >"$file"
	printf '\nfunc %s(t *testing.T) {\n\tif got := %s(%s); got != %s {\n\t\tt.Fatalf("%s gave %%d", got)\n\t}\n}\n' \
		"${4:-Test$1}" "$1" "${5:-2}" "$2" "$1" >>"$file"
}

# code_for NAME EXPRESSION [FILE]: the Go function NAME(n).
code_for() {
	file=${3:-$(code_of "$1")}
	mkdir -p "${file%/*}"
	printf 'package %s\n\nfunc %s(n int) int { return %s }\n' "${file%/*}" "$1" "$2" >"$file"
}

# make_room FILE: make its folder.
make_room() { case $1 in */*) [ -d "${1%/*}" ] || mkdir -p "${1%/*}" ;; esac; }

# write_to FILE TEXT, and add_to FILE TEXT: the text may have printf's escapes.
write_to() { make_room "$1"; printf '%b\n' "$2" >"$1"; }
add_to() { make_room "$1"; printf '%b\n' "$2" >>"$1"; }

# create FILE...: make empty files, and leave alone those that exist.
create() { for file; do make_room "$file"; : >>"$file"; done; }

# replace OLD NEW FILE: replace every occurrence, of which there must be one.
replace() {
	rest=$(cat "$3"; echo .) head=
	case $rest in *"$1"*) ;; *) echo "$3 does not have $1" >&2; return 1 ;; esac
	while case $rest in *"$1"*) true ;; *) false ;; esac; do
		head=$head${rest%%"$1"*}$2 rest=${rest#*"$1"}
	done
	printf %s "$head${rest%.}" >"$3"
}

# fails COMMAND...: unlike "!", this ends the script if the command succeeds.
fails() { if "$@"; then return 1; fi; }

# edit FILE SCRIPT: sed in place.
edit() { sed "$2" "$1" >"$1.edited" && mv "$1.edited" "$1"; }

# plead REASON [KIND]: ask for an exception.
plead() { echo "{\"reason\": \"$1\", \"kind\": \"${2:-}\"}" >"$LOOP_EXCEPTION"; }

# part: do what the phase asks for a task that is to make the file of its id.
part() {
	case $LOOP_PHASE in
	red) write_to "tests/$LOOP_TASK.sh" "test -f $LOOP_TASK" ;;
	*) create "$LOOP_TASK" ;;
	esac
}

# place_all TASK NEED: answer a planning turn that one task needs another, and that no other of the prompt's needs any.
place_all() {
	entries=
	for id in $(printf '%s\n' "$prompt" | sed -n 's/^Task \([0-9]*\):$/\1/p'); do
		needs=
		[ "$id" != "$1" ] || needs=$2
		entries="$entries${entries:+, }{\"id\": \"$id\", \"needs\": [$needs], \"why\": \"it builds on that\"}"
	done
	echo "{\"tasks\": [$entries]}" >"$LOOP_PLAN"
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

# eventually COMMAND...: wait until it succeeds.
eventually() { until "$@" >/dev/null 2>&1; do sleep 0.1; done; }

await() { eventually test -e "$SCRATCH/$1"; }

# has_landed TASK, and status_says TEXT: these look at the user's checkout.
has_landed() { [ -n "$(git -C "$SCRATCH/project" log --grep="^Loop-Task: $1\$" --first-parent loop/calc)" ]; }
status_says() { (cd "$SCRATCH/project"; loop status) | grep -qF "$1"; }

# is_gone PID: in a container, nobody may reap an orphan.
is_gone() { ! kill -0 "$1" 2>/dev/null || grep -q ') Z' "/proc/$1/stat"; }

# talk_for SECONDS: print a line twice a second.
talk_for() {
	lines=$(($1 * 2))
	while [ $((lines -= 1)) -ge 0 ]; do echo busy; sleep 0.5; done
}

# type_commands: run the prompt's indented lines, and keep what they print.
type_commands() {
	if sed -n 's/^    //p' "$SCRATCH/prompt-$LOOP_TASK" | (unset LOOP_JUNIT; sh -e) >"$SCRATCH/typed" 2>&1; then
		echo passed >>"$SCRATCH/typed"
	fi
}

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

# forge_landing [TRAILER...]: put the working tree in the place of the landing at HEAD. A trailer without a value is taken out.
forge_landing() {
	message=$(git log -1 --format=%B)
	for trailer; do
		message=$(printf '%s\n' "$message" | grep -v "^${trailer%%:*}:")
		case $trailer in
		*:) continue ;;
		*": HEAD"*) trailer="${trailer%%:*}: $(git rev-parse "${trailer#*: }")" ;;
		esac
		message=$(printf '%s\n%s' "$message" "$trailer")
	done
	git add -A
	git reset -q --hard "$(git commit-tree -p HEAD^ -p HEAD^2 -m "$message" "$(git write-tree)")"
}

# in_folder FOLDER LANGUAGE SCRIPT
in_folder() { mkdir -p "$1"; (cd "$1"; . "$SCRATCH/languages/$2.sh"; eval "$3"); }

# The turn itself.
set -e
turn=$LOOP_TASK-$LOOP_PHASE nth=1 prompt=$(cat)

# A task's review that has no exception to decide, and of which the scenario says nothing, approves and leaves no record.
case $prompt in
'') [ "$LOOP_PHASE" != review ] || exit 1 ;; # loop was killed before it wrote the prompt.
*'It lands only if you approve'*) ;;
*'# Now: review the task'*) [ -e "$SCRATCH/script/$turn" ] || [ -e "$SCRATCH/script/$turn.1" ] || { verdict; exit; } ;;
esac

echo "$LOOP_TASK:$LOOP_PHASE" >>"$SCRATCH/turns"
while [ -e "$SCRATCH/records/$turn.$nth.prompt" ]; do nth=$((nth + 1)); done
printf '%s\n' "$prompt" | tee "$SCRATCH/records/$turn.$nth.prompt" >"$SCRATCH/prompt-$LOOP_TASK"
{ export -p; echo "export AGENT='${1:-scripted}'"; } >"$SCRATCH/records/$turn.$nth.variables"
[ "$LOOP_PHASE" != review ] || cp "$SCRATCH/prompt-$LOOP_TASK" "$SCRATCH/prompt-of-review"
: >"$SCRATCH/at-work-$LOOP_TASK"
script=$SCRATCH/script/$turn
[ ! -f "$script.$nth" ] || script=$script.$nth
if [ -f "$SCRATCH/script/every" ]; then . "$SCRATCH/script/every"; fi
if [ -f "$script" ]; then . "$script"; fi
echo "Done, and every test passes."
