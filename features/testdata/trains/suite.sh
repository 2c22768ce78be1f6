# The suite of trains.feature. It notes the parts that it sees, and prints TAP for "old" and for each of tests/*.sh.
# A file "clash" fails the suite once part 2 is there.
# The files in $SCRATCH/suite are the options that trains_test.go sets.
is_set() { [ -e "$SCRATCH/suite/$1" ]; }

if is_set stalls && [ -f 6 ] && [ ! -e "$SCRATCH/stalled" ]; then
	echo $$ >"$SCRATCH/stalled"
	sleep 600
fi

parts=
for part in [0-9]; do [ ! -f "$part" ] || parts=$parts$part; done
echo "$parts" >>"$SCRATCH/suites"

# Task 1 lands only when the last of the others has queued up.
if [ -f 1 ] && [ ! -e "$SCRATCH/landing" ]; then
	: >"$SCRATCH/landing"
	until grep -q ' 6  *green' "$SCRATCH/log"; do sleep 0.1; done
	sleep 0.5
fi

count=0 status=0
for test in old tests/*.sh; do
	if [ "$test" = 'tests/*.sh' ]; then continue; fi
	count=$((count + 1))
	if [ ! -f "$test" ] || (. "./$test") >/dev/null; then
		echo "ok - $test"
	else
		echo "not ok - $test"
		status=1
	fi
done
echo "1..$count"

if is_set part-6-mends && [ -f 6 ]; then exit $status; fi
if [ -f 2 ] && [ -f clash ]; then exit 1; fi
exit $status
