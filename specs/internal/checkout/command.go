package checkout

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// mayLeave finds the start of an absolute path, or a step upwards.
var mayLeave = regexp.MustCompile(`(?:^|[^\w./*}-]|\s-\w)(?:/|~|[A-Za-z]:[\\/])|HOME\b|\.\.(?:[/\s]|$)`)

func hasPathOut(command string) bool {
	hasClue := strings.ContainsAny(command, `~\`) || strings.Contains(command, "HOME") || strings.Contains(command, "..")
	for i := 0; i < len(command) && !hasClue; i++ {
		hasClue = command[i] == '/' && mayStartPath(command, i)
	}
	return hasClue && mayLeave.MatchString(strings.ReplaceAll(command, "/...", ""))
}

// mayStartPath reports whether the byte at i follows a separator or a short option, or is too near the start to tell.
func mayStartPath(command string, i int) bool {
	return i < 3 || command[i-2] == '-' || strings.IndexByte(" \t\n'\"=:,(<>;&|", command[i-1]) >= 0
}

// Learn finds out which other paths the commands have for the checkout. One command can then tell what another means.
func (c *Checkout) Learn(commands []string) {
	var folders []string
	for _, command := range commands {
		if hasPathOut(command) {
			r := rewriter{Checkout: c, folder: "."}
			r.script(command, 0)
			folders = append(folders, r.outside...)
		}
	}
	slices.Sort(folders) // A folder comes before those in it.
	for _, folder := range slices.Compact(folders) {
		c.learn(folder)
	}
}

// Command returns a command, which starts at the top of a worktree, with each path into the checkout made relative.
// The error says that it would still do its work in some other folder.
func (c *Checkout) Command(command string) (string, error) {
	if !hasPathOut(command) {
		return command, nil
	}
	r := rewriter{Checkout: c, folder: "."}
	r.script(command, 0)
	rewritten := apply(command, r.edits)
	if r.needsTop {
		rewritten = topVariable + `="$PWD" && ` + rewritten
	}
	rewritten = redundantCd.ReplaceAllString(rewritten, "")
	bringsWorktree := r.needsTop || strings.Contains(command, "PWD")
	if len(r.outside) > 0 && !bringsWorktree {
		return rewritten, fmt.Errorf("it works in %s, which is not part of this checkout", r.outside[0])
	}
	return rewritten, nil
}

var redundantCd = regexp.MustCompile(`^cd \. && `)

// topVariable holds the worktree's path in a command whose folder is not known at some point.
const topVariable = "worktree"

// An edit replaces some bytes of a command.
type edit struct {
	from, to int
	with     string
}

func apply(text string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		if e.from >= done {
			out.WriteString(text[done:e.from] + e.with)
			done = e.to
		}
	}
	return out.String() + text[done:]
}

// A rewriter goes through one command in the order in which the shell would.
type rewriter struct {
	*Checkout
	folder   string   // This is where the shell is, from the root, or "" if that is unknown or outside.
	written  []string // These are the absolute paths that earlier calls have named, and so may have made.
	outside  []string // These are the folders that it works in, and that are neither the checkout's nor its own.
	edits    []edit
	needsTop bool
	moved    bool // An option of the present call has changed its folder, which therefore differs from the shell's.
}

// A source is a script, and the offset at which it stands in the command.
type source struct {
	text   string
	offset int
}

func (r *rewriter) script(text string, offset int) {
	// A checkpoint's mark for its files would be read as a redirection.
	text = strings.ReplaceAll(text, "<changed>", "_changed_")
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err == nil { // Otherwise no shell will run it.
		r.walk(source{text, offset}, file)
	}
}

func (r *rewriter) walk(src source, root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell:
			r.inSubshell(src, n.Stmts)
		case *syntax.CmdSubst:
			r.inSubshell(src, n.Stmts)
		case *syntax.CallExpr:
			r.call(src, n)
		case *syntax.Assign:
			if n.Value != nil {
				r.argument(src, n.Value, true)
			}
		case *syntax.Word:
			r.argument(src, n, false)
		default:
			return true
		}
		return false
	})
}

func (r *rewriter) inSubshell(src source, statements []*syntax.Stmt) {
	folder := r.folder
	for _, s := range statements {
		r.walk(src, s)
	}
	r.folder = folder
}

// folderOptions have a program work in the folder that follows.
var folderOptions = []string{"-C", "--directory", "--cwd", "--prefix", "--dir", "--project", "--project-dir"}

// takesFolder are the programs for which those options mean that.
var takesFolder = strings.Fields("go make git cargo env npm pnpm yarn bun uv poetry task gradle gradlew")

func (r *rewriter) call(src source, call *syntax.CallExpr) {
	for _, assignment := range call.Assigns {
		r.walk(src, assignment)
	}
	if len(call.Args) == 0 {
		return
	}
	program := path.Base(call.Args[0].Lit())
	last := call.Args[len(call.Args)-1]
	if (program == "cd" || program == "pushd") && len(call.Args) > 1 {
		r.folder = r.enter(src, last)
		return
	}
	folder := r.folder
	written := len(r.written)
	previous := ""
	movable := false
	for _, word := range call.Args {
		switch {
		case movable && slices.Contains(folderOptions, previous):
			entered := r.enter(src, word)
			if previous != "--prefix" && previous != "--project" {
				r.folder = entered
				r.moved = true
			}
		case previous == "-c" && strings.HasSuffix(program, "sh") && isQuotedText(word):
			start := int(word.Pos().Offset()) + 1
			end := int(word.End().Offset()) - 1
			r.script(src.text[start:end], src.offset+start)
		default:
			r.argument(src, word, false)
		}
		previous = word.Lit()
		movable = previous != "--" && (movable || slices.Contains(takesFolder, path.Base(previous)))
	}
	r.folder = folder
	r.moved = false
	if program == "cd" || program == "popd" {
		r.folder = ""
	}
	if program == "source" || program == "." {
		r.written = r.written[:written]
	}
}

// enter rewrites a word that names a folder to work in, and returns that folder from the root, or "".
func (r *rewriter) enter(src source, word *syntax.Word) string {
	w := unquote(src, word)
	target := w.text
	if strings.Contains(target, unknown) || target == "-" {
		r.argument(src, word, false)
		return ""
	}
	if raw := strings.Trim(src.text[word.Pos().Offset():word.End().Offset()], `"'`); drive.MatchString(raw) {
		target = strings.ReplaceAll(raw, `\`, "/")
	}
	if !isAbsolute(target) {
		if r.folder == "" {
			return ""
		}
		target = path.Join(r.folder, target)
		if filepath.IsLocal(target) {
			return target
		}
		target = path.Join(filepath.ToSlash(r.root), target)
		if _, returns := r.find(target); !returns { // A worktree has links to the projects beside the checkout.
			return ""
		}
	}
	target = path.Clean(target)
	m, found := r.find(target)
	if !found {
		if !slices.ContainsFunc(r.written, func(file string) bool { return isWithin(file, target) }) {
			r.outside = append(r.outside, target)
		}
		return ""
	}
	place := path.Join(m.place, target[m.length:])
	with := quote(relative(r.folder, place))
	if r.folder == "" {
		r.needsTop = true
		with = `"$` + topVariable + `"/` + quote(place)
	}
	r.edits = append(r.edits, edit{src.offset + int(word.Pos().Offset()), src.offset + int(word.End().Offset()), with})
	return place
}

// maxPaths is how many paths are looked up in one word, and remembered of one command.
const maxPaths = 100

// argument rewrites the paths in a word. With anchored, they must hold in whatever folder they come to be used.
func (r *rewriter) argument(src source, word *syntax.Word, anchored bool) {
	w := unquote(src, word)
	for _, inner := range w.substitutions {
		r.walk(src, inner)
	}
	for _, at := range pathStart.FindAllStringSubmatchIndex(w.text, maxPaths) {
		start := at[2]
		file := w.text[start:]
		m, found := r.findOrGuess(file)
		if !found {
			if len(r.written) < maxPaths {
				r.written = append(r.written, file)
			}
			continue
		}
		rest := file[m.length:]
		inList := strings.HasPrefix(w.text[max(0, start-1):], ":") || strings.Contains(strings.Split(rest, "::")[0], ":")
		rest = rest[:strings.IndexAny(rest+":", ":"+unknown)]
		if r.keepsInPlace(path.Join(m.place, rest)) {
			continue
		}
		// The path is made to begin at the shell's folder if it leads through that.
		if below := "/" + r.folder; m.place == "." && r.folder != "" && isWithin(rest, below) {
			m = match{m.length + len(below), r.folder}
		}
		r.edits = append(r.edits, w.replace(start, start+m.length, r.pathTo(m.place, w.quoteAt(start), anchored || inList))...)
	}
}

var (
	pathStart = regexp.MustCompile(`(?:^|^-\w|[\s=:,'"(]|file://)(/[^/\s]|~/)`)
	drive     = regexp.MustCompile(`^[A-Za-z]:[\\/]`)
)

// pathTo returns the text that leads from the shell's folder to a place, as it is written within some kind of quotes.
func (r *rewriter) pathTo(place string, within byte, anchored bool) string {
	variable := ""
	way := relative(r.folder, place)
	switch {
	case r.folder == "", anchored && r.moved:
		r.needsTop = true
		variable = topVariable
		way = place
	case anchored:
		variable = "PWD"
	}
	text := quote(way)
	if variable != "" {
		text = strings.TrimSuffix(`"$`+variable+`"/`+text, "/.")
	} else if way != "." && way != ".." && !strings.HasPrefix(way, "../") {
		text = "./" + text
	}
	if within == 0 || !strings.ContainsAny(text, `"'`) {
		return text
	}
	return string(within) + text + string(within)
}

func relative(from, to string) string {
	rel, _ := filepath.Rel(cmp.Or(from, "."), to)
	return filepath.ToSlash(rel)
}

func isAbsolute(file string) bool {
	return strings.HasPrefix(file, "/") || isWithin(file, "~") || drive.MatchString(file)
}

func isWithin(file, folder string) bool { return file == folder || strings.HasPrefix(file, folder+"/") }

var plainWord = regexp.MustCompile(`^[\w./@+][\w./@+-]*$`)

func quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
