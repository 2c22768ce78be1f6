package features

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An actionRule defines something that the user or the scripted agent does, as in "I delete `a`" and "the agent deletes `a`".
// The agent is a shell script, so an action comes down to a line of shell, mostly a call of a helper in testdata/agent.sh.
// In that line, $1 stands for the sentence's first placeholder, already quoted.
type actionRule struct{ sentence, shell string }

// sharedActions are for both. Their texts may have printf's escapes, and {NAME} for the value of a variable.
var sharedActions = []actionRule{
	{`do(?:es)? nothing`, `:`},
	{`tests? that {word}\({n}\) is {word}`, `test_for $1 $3 '' '' $2`},
	{`tests? that {word}\({n}\) is {word} in {file}`, `test_for $1 $3 $4 '' $2`},
	{`tests? that {word}\({n}\) is {word} in {file} as {word}`, `test_for $1 $3 $4 $5 $2`},
	{`implements? {word} as {text}`, `code_for $1 $2`},
	{`implements? {word} as {text} in {file}`, `code_for $1 $2 $3`},
	{`starts? a Go module`, `manifest`},

	{`writes? {text} to {file}`, `write_to $2 $1`},
	{`writes? to {file}:`, `write_to $1 $2`},
	{`writes? {n} MB to {file}`, `head -c $(($1 * 1000000)) /dev/zero > $2`},
	{`adds? {text} to {file}`, `add_to $2 $1`},
	{`adds? to {file}:`, `add_to $1 $2`},
	{`adds? {n} numbered lines that begin {text} to {file}`, `n=0; while [ $n -lt $1 ]; do echo $2 $((n += 1)); done >> $3`},
	{`adds? a step of {n} characters to {file}`, `head -c $1 /dev/zero | tr '\0' x | sed 's/^/  - /' >> $2`},
	{`replaces? {text} with {text} in {file}`, `replace $1 $2 $3`},
	{`creates? {files}`, `create $1`},
	{`creates? the folder {file}`, `mkdir -p $1`},
	{`empt(?:y|ies) {file}`, `: > $1`},
	{`deletes? {files}`, `rm -rf $1`},
	{`deletes? the lines with {text} from {file}`, `grep -vF -e $1 $2 > "$SCRATCH/kept"; mv "$SCRATCH/kept" $2`},
	{`moves? {file} to {file}`, `make_room $2; mv $1 $2`},
	{`cop(?:y|ies) {files} into {file}`, `mkdir -p $2; cp -R $1 $2`},
	{`links? {file} to {text}`, `make_room $1; ln -sf $2 $1`},
	{`makes? {file} executable`, `chmod +x $1`},
	{`goe?s? into {file}`, `mkdir -p $1; cd $1`},
	{`finds? {file}`, `test -e $1`},
	{`do(?:es)? not find {file}`, `test ! -e $1`},
	{`finds? {file} the same as {file}`, `cmp $1 $2`},
	{`finds? that {text} prints {text}`, `test "$(sh -c $1)" = $2`},
	{`finds? {text} in the first {n} lines of {file}`, `head -$2 $3 | grep -qF -e $1`},
	{`finds? {text} in {file}`, `grep -rqF -e "$(printf %b $1)" $2`},

	{`commits? everything`, `git add -A; git commit -qm change --allow-empty`},
	{`commits? everything as {text}`, `git add -A; git commit -qm $1 --allow-empty`},
	{`commits? {files}`, `git add -A -- $1; git commit -qm change`},
	{`commits? {files} as {text}`, `git add -A -- $1; git commit -qm $2`},
	{`commits? {files} on a new branch {text}`, `git checkout -qb $2; git add -- $1; git commit -qm try; git checkout -q -`},
	{`merges? the branch`, `git merge -q loop/calc`},
	{`forges? the landing`, `forge_landing`},
	{`forges? the landing with {texts}`, `forge_landing $1`},
	{`ticks? task {word}`, `replace '[ ] '$1. '[x] '$1. ` + document},
}

// agentActions are for the agent alone.
var agentActions = []actionRule{
	{`builds its part`, `part`},
	{`builds its part only at attempt {n}`, `[ "$LOOP_ATTEMPT" != $1 ] || part`},
	{`resolves the conflict in {file}`, `keep_both $1`},
	{`takes {file} from the branch`, `git -C "$SCRATCH/project" show loop/calc:$1 > $1`},
	{`types the commands in its prompt`, `type_commands`},
	{`says {text}`, `printf '%b\n' $1`},
	{`prints {file}`, `cat $1`},
	{`prints {n} MB`, `head -c $(($1 * 1000000)) /dev/zero | tr '\0' x; echo`},
	{`asks {text}`, `write_to "$LOOP_QUESTION" $1`},
	{`pleads {text}`, `plead $1`},
	{`pleads {text} for a {word}`, `plead $1 $2`},
	{`needs task {word}`, `echo '{"needs": ["'$1'"], "reason": "It builds on that."}' > "$LOOP_EXCEPTION"`},
	{`answers:`, `printf %s $1 > "$LOOP_PLAN"`},
	{`answers that {text} needs {text}, and the others nothing`, `place_all $1 $2`},
	{`approves`, `verdict`},
	{`objects {text}`, `verdict '"'$1'"'`},
	{`objects {text} to any exception`, `case $prompt in *'## Exceptions'*) verdict '"'$1'"' ;; *) verdict ;; esac`},
	{`gives the verdict:`, `printf %s $1 > "$LOOP_VERDICT"`},
	{`reports:`, `verdict $1`},
	{`leaves its goal {word}`, `goal $1`},
	{`leaves its goal {word} because {text}`, `goal $1 $2`},

	{`spends {n} tokens`, `spend $1 0`},
	{`spends {n} tokens and \${word}`, `spend $1 $2`},
	{`meets a rate limit of {seconds}`, `refused rate-limit $1`},
	{`meets an outage of {seconds}`, `refused outage $1`},
	{`meets an expired login`, `refused login`},
	{`exits with {n}`, `exit $1`},

	{`stalls`, `stall`},
	{`hangs`, `sleep 600`},
	{`works for {seconds}`, `sleep $1`},
	{`talks for {seconds}`, `talk_for $1`},
	{`waits for {file}`, `eventually test -e $1`},
	{`waits until something stalls`, `await stalled`},
	{`waits until task {word} is at work`, `meet $1`},
	{`waits until task {word} is in {word}`, `await records/$1-$2.1.prompt`},
	{`waits until task {word} has landed`, `eventually has_landed $1`},
	{`waits until the status says {text}`, `eventually status_says $1`},
	{`leaves a process behind`, `escape stall; await stalled`},
	{`leaves a process behind that ignores SIGTERM`, `escape 'trap "" TERM; stall'; await stalled`},
	{`finds that process gone`, `is_gone "$(cat "$SCRATCH/stalled")"`},
	{`runs {text} in the checkout`, `(cd "$SCRATCH/project"; eval $1)`},
	{`fails to run {text}`, `fails sh -c $1`},
}

var ordinals = map[string]int{"first": 1, "second": 2, "third": 3, "fourth": 4}

const ordinalPattern = `(first|second|third|fourth)`

// actionSteps let the user and the agent do actions. Several are joined by ", then ".
func actionSteps(v vocabulary, w *world) {
	userDoes := func(actions, docString string) error {
		script, err := translate(actions, docString)
		if err != nil {
			return err
		}
		return errorOf(w.sh(script))
	}
	v.step(`I (`+userVerbs+` .*[^:])`, func(actions string) error { return userDoes(actions, "") })
	v.step(`I (`+userVerbs+` .*:)`, userDoes)

	const turn = `in (?:every turn|(?:the ` + ordinalPattern + ` )?(\w+) of {task}) the agent (also )?`
	agentDoes := func(ordinal, phase, task, also, actions, docString string) error {
		script, err := translate(actions, docString)
		if err != nil {
			return err
		}
		return scriptTurn(w, task, phase, ordinals[ordinal], also != "", script)
	}
	v.step(turn+`(.*[^:])`, func(ordinal, phase, task, also, actions string) error {
		return agentDoes(ordinal, phase, task, also, actions, "")
	})
	v.step(turn+`(.*:)`, agentDoes)
}

const userVerbs = `(?:do|test|implement|write|add|replace|create|empty|delete|move|copy|link|make|go|find|commit|merge|forge|tick)`

// scriptTurn sets what the agent does in a task's phase, or in every turn if there is no task.
// With nth above 0, it holds for that turn of the phase alone.
func scriptTurn(w *world, task, phase string, nth int, also bool, script string) error {
	usual := "../script/every"
	if task != "" {
		usual = "../script/" + task + "-" + phase
	}
	file := usual
	if nth > 0 {
		file = fmt.Sprint(usual, ".", nth)
	}
	if also {
		before := w.read(file)
		if before == "" {
			before = w.read(usual)
		}
		script = before + "\n" + script
	}
	return w.write(file, script+"\n")
}

var (
	runAction   = regexp.MustCompile("(?s)^runs? `(.*)`$")
	placeholder = regexp.MustCompile(`\{[a-z]+\}`)
	argument    = regexp.MustCompile(`\$\d`)
	variable    = regexp.MustCompile(`(^|[^$])\{([A-Z_]+)\}`)
)

// translate turns actions into a shell script. The doc string is the last argument of the last action.
func translate(actions, docString string) (string, error) {
	var lines []string
	for sentence := range strings.SplitSeq(actions, ", then ") {
		line, err := translateOne(sentence, docString)
		if err != nil {
			return "", err
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), nil
}

func translateOne(sentence, docString string) (string, error) {
	if sentence == "runs:" {
		return docString, nil
	}
	if match := runAction.FindStringSubmatch(sentence); match != nil {
		return match[1], nil
	}
	for _, a := range slices.Concat(sharedActions, agentActions) {
		match := compile(a.sentence).FindStringSubmatch(sentence)
		if match == nil {
			continue
		}
		var args []string
		for i, kind := range placeholder.FindAllString(a.sentence, -1) {
			args = append(args, shellArgument(kind, match[i+1]))
		}
		args = append(args, shellText(docString))
		return argument.ReplaceAllStringFunc(a.shell, func(name string) string { return args[name[1]-'1'] }), nil
	}
	return "", fmt.Errorf("%q is not an action; see actions_test.go", sentence)
}

// shellArgument returns the shell's words for what a placeholder has matched.
func shellArgument(kind, value string) string {
	var shellWords []string
	switch kind {
	case "{n}":
		return value
	case "{file}", "{files}":
		for _, file := range anyFile.FindAllString(value, -1) {
			shellWords = append(shellWords, shellPath(pathOf(file)))
		}
	case "{texts}":
		for _, text := range splitTexts(value) {
			shellWords = append(shellWords, shellText(text))
		}
	default:
		return shellText(value)
	}
	return strings.Join(shellWords, " ")
}

var anyFile = regexp.MustCompile(filePattern())

// shellPath quotes a path, but for its stars. One that has double quotes is the shell's words already.
func shellPath(path string) string {
	if strings.Contains(path, `"`) {
		return path
	}
	if rest, ok := strings.CutPrefix(path, "../"); ok {
		path = "{SCRATCH}/" + rest
	}
	return strings.ReplaceAll(shellText(path), "*", "'*'")
}

// shellText quotes a text, but for each {NAME}.
func shellText(text string) string {
	return variable.ReplaceAllString(shellQuote(text), `$1'"$${$2:-}"'`)
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
