# The agent's helpers for a shell project, whose tests tap.sh runs.

manifest() { :; }
test_of() { echo "$(lower "$1")/$(lower "$1")_test.sh"; }
code_of() { echo "$(lower "$1")/$(lower "$1").sh"; }

# lower spares a process for the names that most scenarios use.
lower() {
	case $1 in
	Same) echo same ;;
	Double) echo double ;;
	Triple) echo triple ;;
	*) printf %s "$1" | tr A-Z a-z ;;
	esac
}

test_for() {
	line="expect ${4:-Test$1} $1 ${5:-2} $2"
	if [ -n "${3:-}" ]; then add_to "$3" "$line"; else write_to "$(test_of "$1")" "$line"; fi
}

code_for() { write_to "${3:-$(code_of "$1")}" "$1() { got=\$(($2)); }"; }
