package proof

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/syntax"
)

// A place is where in a test file something is added. The zero place is the top of the file.
type place struct {
	// inTest says that its statements are the steps of one test or helper, and not a collection of tests.
	inTest bool
	// inLoop says that old statements run again after it.
	inLoop bool
	// inExpectation says that it is part of what an old test expects.
	inExpectation bool
	// following has the old statements that run after the one which it is in.
	following []syntax.Statement
	// trustsRows is [Project.TrustsRows].
	trustsRows bool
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
	opensTest         = regexp.MustCompile(`^(?:(?:it|test|describe|context|suite|specify)(?:\.\w+)*[( ]|t\.Run\(|Scenario|Example:|Rule:)`)
	holdsDeclarations = regexp.MustCompile(`^(?:class|mod|impl|object|namespace|describe|context|suite|Rule:)$`)
	repeats           = regexp.MustCompile(`^(?:for|while|loop|forEach|each)$`)
	expects           = regexp.MustCompile(`(?i)^(?:debug_|prop_)?(?:assert|expect|want|should|verify|check)|^(?:require|must|raises|warns)$`)
	// checks matches the start of a check that has none of those words, and of a line that only logs.
	checks = regexp.MustCompile(`^(?:(?:t|b|tb|self)\.(?:Error|Fatal|[Ff]ail|Log|Helper|Parallel|is|not|true|false|ok|throws|\w*[eE]qual)` +
		`|(?:fail|throw|raise|panic|test|grep|diff|cmp|Then)\b|\[|\|)`)
	fails  = regexp.MustCompile(`^(?:(?:t|b|tb)\.(?:Error|Fail)|fail\b)`)
	evades = regexp.MustCompile(`^(?:return|continue|break|goto|recover|[sS]kip\w*|xfail|only|[eE]xit|trap|assume\w*)$`)
	fakes  = regexp.MustCompile(`^(?:[mM]ock\w*|patch|monkeypatch|spyOn|stub\w*|setattr)$`)
)

// within returns the place inside one of the groups of an old statement.
func (p place) within(s syntax.Statement, g syntax.Group, following []syntax.Statement) place {
	inner := p
	inner.inLoop = p.inLoop || slices.ContainsFunc(s.Outer, repeats.MatchString)
	inner.inExpectation = (p.inExpectation || isExpectation(s)) && !(g.IsBlock() && slices.Contains(s.Outer, "=>"))
	switch {
	case slices.ContainsFunc(s.Outer, holdsDeclarations.MatchString):
		return place{trustsRows: p.trustsRows}
	case mayMove(s):
		return place{inTest: true, trustsRows: p.trustsRows}
	case s.IsControl():
		inner.inTest = true
		inner.inExpectation = false
		inner.following = slices.Concat(following, p.following)
	}
	return inner
}

// isExpectation reports whether a statement asserts something, or sets what is expected.
func isExpectation(s syntax.Statement) bool {
	const maxLeadWords = 4
	lead := s.Outer[:min(len(s.Outer), maxLeadWords)]
	if at := slices.IndexFunc(lead, func(word string) bool { return word == "=" || word == ":=" }); at >= 0 {
		lead = lead[:at]
	}
	return slices.ContainsFunc(lead, expects.MatchString) || slices.Contains(s.Outer, "should")
}

// allows reports whether an addition leaves the old tests proving what they did.
func (p place) allows(a addition) bool {
	following := slices.Concat(a.following, p.following)
	switch {
	case a.isListed || p.inExpectation:
		return p.trustsRows || !p.inExpectation && a.isRow()
	case toolchain.OverridesTests(a.FirstLine), a.redefines():
		return false
	case mayMove(a.Statement), p.trustsRows && len(following) == 0:
		return true
	case !p.inTest:
		return !a.AssignsPart() && !leavesEarly(a.Statement) && !a.reassignsShared()
	case len(following) == 0:
		return !p.inLoop || !leavesEarly(a.Statement)
	}
	return !leavesEarly(a.Statement) && onlyChecks(a.Statement, a.ownNames, following)
}

// isRow tells a new case in a table from a new field of an old case, and from a new argument of an old call.
func (a addition) isRow() bool {
	isField := len(a.Outer) > 2 && syntax.IsIdentifier(a.Outer[0]) && (a.Outer[1] == ":" || a.Outer[1] == "=")
	if isField || a.old.Bracket == "(" {
		isAlike := func(old syntax.Statement) bool {
			return len(old.Groups) > 0 && slices.Equal(old.Outer[1:], a.Outer[1:])
		}
		if !slices.ContainsFunc(a.old.Items, isAlike) {
			return false
		}
	}
	return a.BeginsLine && !evades.MatchString(strings.Trim(a.Outer[0], `"`))
}

// redefines reports whether the addition declares or sets a name that its group declares, or calls, already.
func (a addition) redefines() bool {
	names := a.Assigns()
	if name := a.Declares(); name != "" && !strings.HasPrefix(a.FirstLine, "func (") { // A Go method hides no function.
		names = []string{name}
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
	return s.Declares() == name && s.Outer[0] != "func"
}

// reassignsShared reports whether the addition gives another value to a variable of its file that old statements read.
func (a addition) reassignsShared() bool {
	readers := slices.Concat(a.following, slices.DeleteFunc(slices.Clone(a.old.Items), func(s syntax.Statement) bool { return !mayMove(s) }))
	return slices.ContainsFunc(a.Assigns(), func(name string) bool {
		isOld := slices.ContainsFunc(a.old.Items, func(old syntax.Statement) bool { return slices.Contains(old.Assigns(), name) })
		return isOld && isRead(name, readers)
	})
}

// isRead reports whether some statements use a variable before they set it.
func isRead(name string, statements []syntax.Statement) bool {
	uses := func(word string) bool {
		return word == name || strings.Contains(word, "$"+name) || strings.Contains(word, "${"+name)
	}
	for _, s := range statements {
		if slices.ContainsFunc(s.Words, uses) {
			return s.AssignsPart() || !slices.Contains(s.Assigns(), name)
		}
	}
	return false
}

// leavesEarly reports whether a statement may end or skip a test that has not failed.
func leavesEarly(s syntax.Statement) bool {
	for i, word := range s.Outer {
		exitsWithFailure := word == "exit" && i+1 < len(s.Outer) && strings.Trim(s.Outer[i+1], ";") == "1"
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

// onlyChecks reports whether a statement ahead of old ones does no more than check something, or prepare values of its own for that.
func onlyChecks(s syntax.Statement, ownNames []string, following []syntax.Statement) bool {
	names := s.Assigns()
	switch {
	case s.IsControl():
		return s.Outer[0] == "with" && slices.ContainsFunc(s.Outer, expects.MatchString) || blocksOnlyCheck(s, ownNames, following)
	case len(names) > 0:
		isReadLater := func(name string) bool { return isRead(name, following) }
		setsOldValue := s.AssignsPart() && !slices.Contains(ownNames, names[0]) || slices.ContainsFunc(names, isReadLater)
		return !setsOldValue && !slices.ContainsFunc(s.Outer, fakes.MatchString)
	}
	// A new check may stop the test once it has failed. leavesEarly sees to it that it does not otherwise.
	return isExpectation(s) || checks.MatchString(s.FirstLine) || slices.Contains(ownNames, s.Outer[0]) || evades.MatchString(s.Outer[0])
}

func blocksOnlyCheck(s syntax.Statement, ownNames []string, following []syntax.Statement) bool {
	for _, g := range s.Groups {
		if g.IsList || len(g.Items) == 1 && slices.Contains(s.Outer, "range") && !g.Items[0].BeginsLine { // It is data.
			continue
		}
		for _, inner := range g.Items {
			if !mayMove(inner) && !onlyChecks(inner, ownNames, following) {
				return false
			}
			ownNames = append(slices.Clip(ownNames), inner.Assigns()...)
		}
	}
	return true
}
