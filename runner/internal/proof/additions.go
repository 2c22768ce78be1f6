package proof

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/syntax"
)

// A place is where in a test file something is added.
type place struct {
	leeway
	// inTest says that its statements are the steps of one test or helper, and not a collection of tests.
	inTest bool
	// inLoop says that old statements run again after it.
	inLoop bool
	// inTable says that it is in the list that a test is repeated for, and inRow that it is within an item of any list.
	inTable, inRow bool
	// inExpectation says that it is part of what an old test expects.
	inExpectation bool
	// following has the old statements that run after the one which it is in.
	following []syntax.Statement
}

// A leeway holds for a whole file.
type leeway struct {
	// trustsRows is [Project.TrustsRows].
	trustsRows bool
	// setsAnyName says that an assignment in a test makes a variable of that test.
	setsAnyName bool
}

// An addition is a statement or a row that a group has gained.
type addition struct {
	syntax.Statement
	old      syntax.Group
	isListed bool
	// following has the old statements of the group that stand after it.
	following []syntax.Statement
	// ownNames has the variables that the additions before it have set.
	ownNames []string
}

var (
	opensTest = regexp.MustCompile(`^(?:(?:Deno\.)?(?i:it|test|describe|context|suite|specify)(?:\.\w+)*(?:\(| ["'A-Z].* do\b)` +
		`|When\(|\w+\.Run\("|t\.Run\(|Scenario|Example:|Rule:)`)
	holdsDeclarations = regexp.MustCompile(`^(?:class|mod|impl|object|namespace|[dD]escribe|[cC]ontext|When|suite|Rule:)$`)
	preparesTests     = regexp.MustCompile(`^(?:[bB]efore\w*|@Before|def set[uU]p)`)
	repeats           = regexp.MustCompile(`^(?:for|while|loop|forEach|each|parametrize|ValueSource)$`)
	asserts           = regexp.MustCompile(`^(?:await |with )?(?:(?:self|pytest|Assert\w*)\.)?(?:debug_|prop_)?` +
		`(?:(?i:assert|expect|verify|check|must|raises|warns)(?:[A-Z_]\w*)?(?:!?\(| [^=:])|(?:assert|require|Assert)\.\w)|\.should\b`)
	namesExpectation = regexp.MustCompile(`^(?i:want|expect)`)
	// checks matches the start of any other check, and of a line that only logs.
	checks = regexp.MustCompile(`^(?:(?:t|b|tb|self)\.(?:Error|Fatal|[Ff]ail|Log|Helper|Parallel|is|not|true|false|ok|throws|\w*[eE]qual)` +
		`|(?:fail|test|grep|diff|cmp|Then)[ (]|\[\[? |\|)`)
	// actsAfterCheck matches a line of shell that sets or writes something, depending on a check.
	actsAfterCheck = regexp.MustCompile(`(?:\|\||&&|;).*(?:\b\w+=|> *[^&\s])`)
	fails          = regexp.MustCompile(`^(?:(?:t|b|tb)\.(?:Error|Fail)|fail\b)`)
	evades         = regexp.MustCompile(`^(?:return|continue|break|goto|recover|[sS]kip\w*|xfail|only|[eE]xit|trap|assume\w*)$`)
	fakes          = regexp.MustCompile(`^(?:[mM]ock\w*|patch|monkeypatch|spyOn|stub\w*|setattr)$`)
)

// within returns the place inside one of the groups of an old statement, which may be an item of a list.
func (p place) within(s syntax.Statement, isListed bool, g syntax.Group, following []syntax.Statement) place {
	isRepeated := slices.ContainsFunc(s.Outer, repeats.MatchString)
	switch {
	case isListed:
		p.inRow = true
	case slices.ContainsFunc(s.Outer, holdsDeclarations.MatchString):
		p = place{leeway: p.leeway}
	case mayMove(s):
		p = place{leeway: p.leeway, inTest: true}
	default:
		p.inTest = true
		p.inLoop = p.inLoop || isRepeated
	}
	if s.IsControl() && !isListed {
		p.following = slices.Concat(following, p.following)
	}
	p.inTable = g.IsList && (p.inTable || isRepeated)
	p.inRow = p.inRow && g.IsList
	name := cmp.Or(append(s.Assigns(), s.Outer[0])...)
	p.inExpectation = p.inExpectation || !mayMove(s) && (asserts.MatchString(s.FirstLine) || namesExpectation.MatchString(name))
	return p
}

// allows reports whether an addition leaves the old tests proving what they did.
func (p place) allows(a addition) bool {
	if a.isListed || p.inExpectation {
		return p.trustsRows || !p.inExpectation && p.isRow(a)
	}
	following := slices.Concat(a.following, p.following)
	mocksForAll := preparesTests.MatchString(a.FirstLine) && slices.ContainsFunc(a.Words, fakes.MatchString)
	switch {
	case toolchain.OverridesTests(a.FirstLine), mocksForAll, a.redefines():
		return false
	case mayMove(a.Statement), p.trustsRows && len(following) == 0:
		return true
	case !p.inTest:
		return p.allowsAmongTests(a)
	case len(following) == 0:
		return !p.inLoop || !leavesEarly(a.Statement)
	}
	return !leavesEarly(a.Statement) && p.onlyChecks(a, following)
}

// allowsAmongTests judges an addition to a file or a class. Where such a file is a script, its other statements are the test.
func (p place) allowsAmongTests(a addition) bool {
	if a.AssignsPart() || leavesEarly(a.Statement) || a.reassignsShared() {
		return false
	}
	isStep := func(s syntax.Statement) bool { return !mayMove(s) && (s.IsControl() || isCheck(s)) }
	isLikeOld := slices.ContainsFunc(a.old.Items, func(old syntax.Statement) bool { return len(old.Groups) > 0 && sameFrame(old, a.Statement) })
	isDeclaration := len(a.Assigns()) > 0 || isLikeOld && !a.IsControl()
	return p.trustsRows || isDeclaration || !slices.ContainsFunc(a.following, isStep) || p.onlyChecks(a, a.following)
}

// isRow tells a new case in a table from a new field of an old case, and from one more value in an old input.
func (p place) isRow(a addition) bool {
	isField := len(a.Outer) > 2 && syntax.IsIdentifier(a.Outer[0]) && (a.Outer[1] == ":" || a.Outer[1] == "=")
	if isField && (p.inRow || a.old.Bracket == "(") && len(a.Groups) == 0 {
		return false
	}
	return (a.BeginsLine || p.inTable) && !evades.MatchString(strings.Trim(a.Outer[0], `"`))
}

var definesByKeyword = regexp.MustCompile(`^(?:(?:async|export|pub) )*(?:def|func|function|fn|class) \w`)

// redefines reports whether the addition declares or sets a name that its group declares, or calls, already.
// A method that has no keyword may be an overload.
func (a addition) redefines() bool {
	names := a.Assigns()
	if definesByKeyword.MatchString(a.FirstLine) || slices.Contains(a.Outer, "def") {
		names = []string{a.Declares()}
	}
	return slices.ContainsFunc(a.old.Items, func(old syntax.Statement) bool {
		return slices.ContainsFunc(names, func(name string) bool { return calls(old, name) })
	})
}

// calls reports whether a statement calls or declares a function, and not a method of something else.
func calls(s syntax.Statement, name string) bool {
	for i, word := range s.Words[:len(s.Words)-1] {
		isOwn := i == 0 || !slices.Contains([]string{".", ")", "::"}, s.Words[i-1])
		if word == name && s.Words[i+1] == "(" && isOwn {
			return true
		}
	}
	return name != "" && s.Declares() == name && s.Outer[0] != "func"
}

// reassignsShared reports whether the addition gives another value to a variable of its file that old statements read.
func (a addition) reassignsShared() bool {
	readers := slices.Concat(a.following, slices.DeleteFunc(slices.Clone(a.old.Items), func(s syntax.Statement) bool { return !mayMove(s) }))
	return slices.ContainsFunc(a.Assigns(), func(name string) bool { return a.isOldVariable(name) && isRead(name, readers) })
}

func (a addition) isOldVariable(name string) bool {
	return slices.ContainsFunc(a.old.Items, func(old syntax.Statement) bool { return slices.Contains(old.Assigns(), name) })
}

// isRead reports whether some statements use a variable before they set it.
func isRead(name string, statements []syntax.Statement) bool {
	uses := func(word string) bool {
		return word == name || strings.Contains(word, "$"+name) || strings.Contains(word, "${"+name)
	}
	for _, s := range statements {
		if slices.Contains(s.Assigns(), name) && !s.AssignsPart() {
			return false
		}
		if slices.ContainsFunc(s.Words, uses) {
			return true
		}
	}
	return false
}

// leavesEarly reports whether a statement may end or skip a test that has not failed.
func leavesEarly(s syntax.Statement) bool {
	for i, word := range s.Outer {
		exitsWithFailure := word == "exit" && i+1 < len(s.Outer) && strings.ContainsAny(s.Outer[i+1][:1], "123456789")
		if evades.MatchString(word) && !exitsWithFailure {
			return true
		}
	}
	if !s.IsControl() && s.Outer[0] != "defer" {
		return false
	}
	for _, g := range s.Groups {
		for _, inner := range g.Items {
			if fails.MatchString(inner.FirstLine) {
				break
			}
			if leavesEarly(inner) {
				return true
			}
		}
	}
	return false
}

func isCheck(s syntax.Statement) bool {
	return asserts.MatchString(s.FirstLine) || checks.MatchString(s.FirstLine) && !actsAfterCheck.MatchString(s.FirstLine)
}

// onlyChecks reports whether an addition ahead of old statements does no more than check something, or prepare values of its own for that.
func (p place) onlyChecks(a addition, following []syntax.Statement) bool {
	switch {
	case isCheck(a.Statement), mayMove(a.Statement):
		return true
	case a.IsControl():
		return p.blocksOnlyCheck(a, following)
	case len(a.Assigns()) > 0:
		return p.setsOwnValue(a, following)
	}
	// A new check may stop the test once it has failed. leavesEarly sees to it that it does not otherwise.
	return slices.Contains(a.ownNames, a.Outer[0]) || evades.MatchString(a.Outer[0])
}

// setsOwnValue reports whether an assignment is to a variable of the test that no old statement goes on to read.
func (p place) setsOwnValue(a addition, following []syntax.Statement) bool {
	hasTypeOrKeyword := len(a.Outer) > 1 && a.Outer[1] != "," && a.Outer[0] != a.Assigns()[0]
	isDeclared := p.setsAnyName || hasTypeOrKeyword || slices.Contains(a.Outer, ":=")
	for _, name := range a.Assigns() {
		isOwn := slices.Contains(a.ownNames, name) || !a.AssignsPart() && (isDeclared || a.isOldVariable(name))
		if !isOwn || isRead(name, following) {
			return false
		}
	}
	return !slices.ContainsFunc(a.Outer, fakes.MatchString)
}

func (p place) blocksOnlyCheck(a addition, following []syntax.Statement) bool {
	for i, g := range a.Groups {
		isRangedOver := slices.Contains(a.Outer, "range") && i < len(a.Groups)-1
		if g.IsList || isRangedOver {
			continue
		}
		inner := addition{old: a.old, ownNames: slices.Clip(a.ownNames)}
		for _, s := range g.Items {
			inner.Statement = s
			if !p.onlyChecks(inner, following) {
				return false
			}
			inner.ownNames = append(inner.ownNames, s.Assigns()...)
		}
	}
	return true
}
