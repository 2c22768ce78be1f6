# Is asked before /skip, with the command and its task on stdin.
if grep -Eqi '"title":"([^"\\]|\\.)*security'; then
	echo '{"refuse": "a task about security is never skipped"}'
fi
