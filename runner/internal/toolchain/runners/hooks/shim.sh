# Stands in front of a program, and records a run of tests in a folder under $LOOP_CALLS.
# Usage: sh shim.sh path|named PROGRAM ARGUMENT...
# "path" comes through the PATH; "named" is a runner's call in the command itself.
# Lines before these define runner_script, which runs the script of the program's hook, and fails if it has none.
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

# With LOOP_GO_ON, a failure that is on record does not keep the command's later steps from running.
finish() {
	mark ends
	read -r status <"$call/status" || exit 1
	[ -z "${LOOP_GO_ON-}" ] || status=0
	exit "$status"
}

if ! runner_script "$@"; then
	# The project may have set these variables over ours.
	case ${PYTHONPATH-} in *"${LOOP_PYTHON_GUARD-}"*) ;; *) export PYTHONPATH="$LOOP_PYTHON_GUARD${PYTHONPATH:+$LOOP_SEPARATOR$PYTHONPATH}" ;; esac
	case ${PYTHONPATH-} in *"${hooks##*/}"*) ;; *) export PYTHONPATH="$hooks/python${PYTHONPATH:+$LOOP_SEPARATOR$PYTHONPATH}" ;; esac
	case ${NODE_OPTIONS-} in *"${hooks##*/}"*) ;; *) export NODE_OPTIONS="${NODE_OPTIONS-} --require \"$hooks/node.cjs\"" ;; esac
	[ "$how" = path ] || export PYTEST_PLUGINS="${PYTEST_PLUGINS:+$PYTEST_PLUGINS,}loop_results"
fi
exec "$real" "$@"
