#!/bin/sh
# Makes journal.db and calc.bundle with the loop of commit 07486e7: make.sh LOOP FOLDER
# The files are committed, and must never be made again with a later loop.
set -eu
loop=$1 folder=$2 here=$(cd "$(dirname "$0")" && pwd)
export HOME="$folder/home" XDG_CACHE_HOME="$folder/cache" XDG_CONFIG_HOME="$folder/config" USER=test TURNS="$folder/turns"
mkdir -p "$folder/calc/spec" "$HOME"
cd "$folder/calc"

cat >agent.sh <<'AGENT'
echo "$LOOP_TASK:$LOOP_PHASE" >>"$TURNS"
echo '{"usage": {"input_tokens": 100, "cost_usd": 0.25}}' >"$LOOP_REPORT"
case $LOOP_TASK:$LOOP_PHASE:${BEFORE_THE_KILL:-} in
*:red:*) mkdir -p tests; echo "test -f part$LOOP_TASK" >"tests/$LOOP_TASK.sh" ;;
2:green:yes) sleep 600 ;;
3:green:yes) echo 'Which port?' >"$LOOP_QUESTION" ;;
*) touch "part$LOOP_TASK" ;;
esac
AGENT
cat >loop.yaml <<'SETTINGS'
agent: scripted
agents: {scripted: {command: [sh, agent.sh]}}
test: {suite: 'for test in tests/*.sh; do test ! -f "$test" || sh "$test" || exit 1; done'}
SETTINGS
cat >spec/tasks.md <<'TASKS'
- [ ] 1. Add part 1
- [ ] 2. (P) Add part 2
- [ ] 3. (P) Add part 3
- [ ] 4. Add part 4
- [ ]* 5. Add part 5
TASKS
git init -qb main
git config user.name Test
git config user.email test@example.com
git add -A
git commit -qm start

# At the kill, task 1 has landed, 2 is in its green turn, 3 has asked a question, 4 has a message, and 5 is skipped.
BEFORE_THE_KILL=yes "$loop" run spec --yes --skip-optional &
until grep -qs 2:green "$TURNS" && "$loop" status spec | grep -c 'awaiting-answer\|red-green' | grep -q 2; do sleep 1; done
"$loop" send 4 Keep it small
kill -9 $!
wait || true

git bundle create -q "$here/calc.bundle" --branches --glob=refs/loop
rm -f "$here/journal.db"
python3 -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).backup(sqlite3.connect(sys.argv[2]))' .git/loop/runs/spec/journal.db "$here/journal.db"
