# Stands in front of a program, and records a run of tests in a folder under $LOOP_CALLS.
# Usage: sh shim.sh path|named PROGRAM ARGUMENT...
# "path" comes through the PATH; "named" is a runner's call in the command itself.
hooks=${0%/*} how=$1 program=$2
shift 2

others= rest=$PATH:
while [ -n "$rest" ]; do
	case ${rest%%:*} in
	*/"${hooks##*/}"/bin) ;;
	*) others=$others${rest%%:*}: ;;
	esac
	rest=${rest#*:}
done
others=${others%:}
# A version manager may hand the call back to the PATH, and so to this script.
[ "${LOOP_SHIM-}" != "$$ $program" ] || PATH=$others
export LOOP_SHIM="$$ $program"
real=$(PATH=$others && command -v "$program") || PATH=$others exec "$program" "$@"
[ -n "${LOOP_CALLS-}" ] || exec "$real" "$@"

# begin RUNNER ARGUMENT...: what the tests themselves run is no result of the project's.
begin() {
	call=$LOOP_CALLS/$1.$$
	mkdir "$call" && echo "$1.$$" >>"$LOOP_CALLS/order" || exit
	{ pwd -W 2>/dev/null || pwd -P; } >"$call/dir"
	shift
	printf '%s\n' "$@" >"$call/args"
	unset LOOP_CALLS
	PATH=$others
	mark begins
}

# Tells loop which part of the output is a runner's. A program that reads one stream alone is not troubled with that.
mark() { [ ! /dev/fd/1 -ef /dev/fd/2 ] || echo "$LOOP_MARK $1"; }

record() { { "$real" "$@" 2>&1; echo $? >"$call/status"; } | copy_to "$call/out"; }

# A project's PATH may be too narrow to have tee.
copy_to() {
	! command -v tee >/dev/null || exec tee "$1"
	while IFS= read -r line || [ -n "$line" ]; do
		printf '%s\n' "$line" >&3
		printf '%s\n' "$line"
	done 3>"$1"
}

finish() {
	mark ends
	read -r status <"$call/status" || status=1
	exit "$status"
}

# Turns events into what "go test -v" prints.
as_text() {
	sed -e '/^{".*"Action":/{' -e '/"Output":"/!d' -e 's/.*"Output":"//; s/"\(,"[A-Za-z]*":"[a-z-]*"\)*}$//; s/\\n$//' \
		-e 's/\\t/	/g; s/\\"/"/g; s/\\u003c/</g; s/\\u003e/>/g; s/\\u0026/\&/g; s/\\\\/\\/g' -e '}'
}

go_test() {
	count=-count=1 overlay=${LOOP_OVERLAY-} text= json=
	# loop reads events, but another reader of the output expects text.
	[ /dev/fd/1 -ef /dev/fd/2 ] || text=1
	for arg; do
		case $how$arg in
		"$how"-args) break ;;
		path-c | path-n | path-h | path-help | path-list | path-list=* | path-bench | path-bench=* | path-fuzz | path-fuzz=*) return ;;
		path-v) text=1 ;;
		"$how"-count*) count= ;; # any count turns the cache of results off
		"$how"-overlay*) overlay= ;;
		"$how"-json) json=1 ;;
		esac
	done
	begin go "$@"
	[ -z "$overlay" ] || export LOOP_STEPS="$call/steps"
	# The last of a repeated flag wins, so ours go behind the user's, and before "-args".
	placed=
	for arg; do
		shift
		if [ "$arg$placed" = -args ]; then
			set -- "$@" -json -failfast=false $count ${overlay:+"-overlay=$overlay"}
			placed=1
		fi
		set -- "$@" "$arg"
	done
	[ -n "$placed" ] || set -- "$@" -json -failfast=false $count ${overlay:+"-overlay=$overlay"}
	if [ -n "$text" ] && [ -z "$json" ]; then record "$@" | as_text; else record "$@"; fi
	finish
}

# Stable cargo prints results as text only, and names a test's binary but not its package.
# A build beforehand gives that, and the compiler's errors, as JSON.
cargo_test() {
	for arg; do
		case $arg in --no-run | --list | -h | --help | --message-format*) return ;; esac
	done
	begin cargo "$@"
	placed= skip=
	for arg; do
		shift
		case $skip$arg in
		value*) skip= ;;
		--color | --format) skip=value ;;
		-q | --quiet | -v | -vv | --verbose | --color=* | --format=* | --nocapture | --no-capture | --no-fail-fast) ;;
		test | t)
			set -- "$@" "$arg"
			[ -n "$placed" ] || set -- "$@" --no-fail-fast
			placed=1
			;;
		*) set -- "$@" "$arg" ;;
		esac
	done
	export CARGO_TERM_COLOR=never CARGO_TERM_QUIET=false CARGO_TERM_VERBOSE=false RUST_TEST_NOCAPTURE=0
	cargo_build "$@" >"$call/build" 2>/dev/null
	record "$@"
	finish
}

cargo_build() {
	for arg; do
		shift
		case $arg in
		--no-fail-fast) set -- "$@" --no-run --message-format=json ;;
		--doc) set -- "$@" --lib ;;
		*) set -- "$@" "$arg" ;;
		esac
	done
	"$real" "$@"
}

subcommand() {
	while [ $# -gt 0 ]; do
		case $1 in
		-C | -Z | --color | --config) shift ;;
		-* | +*) ;;
		*) echo "$1" && return ;;
		esac
		[ $# = 0 ] || shift
	done
}

case ${program##*/} in
go) [ "$(subcommand "$@")" != test ] || go_test "$@" ;;
cargo) case $(subcommand "$@") in test | t) cargo_test "$@" ;; esac ;;
*) # The project may have set these variables over ours.
	case ${PYTHONPATH-} in *"${hooks##*/}"*) ;; *) export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH$LOOP_SEPARATOR}$hooks/python" ;; esac
	case ${NODE_OPTIONS-} in *"${hooks##*/}"*) ;; *) export NODE_OPTIONS="${NODE_OPTIONS-} --require \"$hooks/node.cjs\"" ;; esac
	[ "$how" = path ] || export PYTEST_PLUGINS="${PYTEST_PLUGINS:+$PYTEST_PLUGINS,}loop_results"
	;;
esac
exec "$real" "$@"
