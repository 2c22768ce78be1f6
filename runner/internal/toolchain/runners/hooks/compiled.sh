# The functions by which shim.sh records go, cargo, Maven and Gradle. Each returns if the call runs no tests.
# A line before this one sets $follow_up to the call of loop that followup.go answers.

# Turns events into what "go test -v" prints.
as_text() {
	sed -e '/^{".*"Action":/{' -e '/"Output":"/!d' -e 's/.*"Output":"//; s/"\(,"[A-Za-z]*":"[a-z-]*"\)*}$//; s/\\n$//' \
		-e 's/\\t/	/g; s/\\"/"/g; s/\\u003c/</g; s/\\u003e/>/g; s/\\u0026/\&/g; s/\\\\/\\/g' -e '}'
}

# go_on RUNNER RECORDER ARGUMENT...: runs the program again, for as long as loop gives arguments for that.
go_on() {
	runner=$1 recorder=$2 first=$call round=1
	shift 2
	while :; do
		next=$(eval "$follow_up" '"$runner" "$first" "$@"') || { : >"$first/unfinished" && echo 1 >"$first/status"; }
		[ -n "$next" ] || break
		round=$((round + 1))
		call=$first/$round
		mkdir "$call" || exit
		eval "$recorder $next"
	done
	call=$first
}

go_record() {
	if [ -n "$text" ] && [ -z "$json" ]; then record "$@" | as_text; else record "$@"; fi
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
	go_record "$@"
	read -r status <"$call/status"
	[ "$status" = 0 ] || go_on go go_record "$@"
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
	go_on cargo record "$@"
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

# jvm_test RUNNER ARGUMENT...: loop gives the arguments to run with, or none if the call runs no tests.
jvm_test() {
	runner=$1
	shift
	watched=$(eval "$follow_up" '"$runner-start" "$hooks" "$@"') || exit
	[ -n "$watched" ] || return 0
	begin "$runner" "$@"
	eval "record $watched"
	go_on "$runner" record
	finish
}
