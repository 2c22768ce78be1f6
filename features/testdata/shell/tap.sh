# Runs the given test files, or else all of them, and prints TAP. It starts no other process.
count=0 status=0

# expect TEST FUNCTION ARGUMENT WANT
expect() {
	count=$((count + 1)) n=$3 got=nothing
	if command -v "$2" >/dev/null; then "$2"; else echo "# undefined: $2"; fi
	if [ "$got" = $(($4)) ]; then
		echo "ok $count - $1"
	else
		echo "# $2 gave $got"
		echo "not ok $count - $1"
		status=1
	fi
}

for file in */*.sh; do
	case $file in *_test.sh | tests/* | '*/*.sh') ;; *) . "./$file" ;; esac
done
[ $# -gt 0 ] || set -- */*_test.sh
for file; do
	if [ -f "$file" ]; then
		. "./$file"
	elif [ "$file" != '*/*_test.sh' ]; then
		echo "$file does not exist" >&2
		status=1
	fi
done
echo "1..$count"
exit $status
