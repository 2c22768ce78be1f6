package mutate

import (
	"regexp"
	"slices"
	"strings"
)

// These patterns hold in several languages. Spaces tell an operator from a type's brackets, a sign and a pointer.
const (
	equality   = `[\w)\]"] ?(===|!==|==|!=)`
	order      = `[\w)\]"] ([<>]=?) `
	arithmetic = `[\w)\]] (//|[-+*/]=?|%) `
	number     = `(?:^|[^\w.$])(\d+)\b`
	anyString  = `("+)`
	// effect matches a call, and an assignment that declares nothing. Without a declaration, any test would crash, and so seem strong.
	effect = `^:? ?((?:await )?[\w$]+(?:(?:\.|::)[\w$]+)*(?:!?\(|[.\[][^=(]* = |\S* [-+*/|&]= |\+\+|--))`
)

// usualRules returns those that differ only in how a language writes truth and strings.
func usualRules(booleans, quotes string) []rule {
	return []rule{
		newRule(changeComparison, equality, swap),
		newRule(changeComparison, order, swap),
		newRule(changeArithmetic, arithmetic, swapArithmetic),
		newRule(changeBoolean, booleans, swap),
		newRule(changeBoolean, `[\w)\]"] (&&|\|\|) `, swap),
		newRule(changeNumber, number, increment),
		newRule(changeString, anyString, markString(quotes)),
	}
}

var python = language{
	spared:    regexp.MustCompile(`^(?:import |from \S+ import\b|@|__\w+__ ?=|if (?:__name__|(?:\w+\.)?TYPE_CHECKING)\b|super\(\)\.__init__)`),
	signature: regexp.MustCompile(`^(?:(?:async )?def|class) \w+\(`),
	rules: slices.Concat(usualRules(`\b(True|False|and|or)\b`, `"'`), []rule{
		newRule(negateCondition, `^(?:el)?if ()`, negate("not ", ":")),
		newRule(changeComparison, ` (is not|is) `, swap),
		newRule(changeResult, `\b(?:return|yield) (?:from )?()`, func(s site) (edit, bool) {
			return replaceResult(s, ";", "None", "None if True else ")
		}),
		newRule(deleteStatement, effect, deleteWith("pass", ":")),
	}),
}

// arrowType matches what follows the arrow in the type of a function.
var arrowType = regexp.MustCompile(`^(?:string|number|boolean|unknown|any|never|[A-Z]\w*(?:<.*|\[\])?)(?:[,;)= ]|$)`)

// javaScript returns the language in which a result is replaced by some null.
func javaScript(null string) language {
	result := func(stops string) func(site) (edit, bool) {
		return func(s site) (edit, bool) { return replaceResult(s, stops, null, "true ? "+null+" : ") }
	}
	return language{
		spared: regexp.MustCompile(`^(?:import\b|export (?:\*|\{)|(?:export )?(?:declare|type|interface) \w|@|"+;?$|super\(|if \(require\.main)` +
			`|\bfrom "+;?$|\brequire\("+\)[.\w]*;?$`),
		signature: regexp.MustCompile(`^(?:export )?(?:default )?(?:async )?function\b[^(]*\(`),
		rules: slices.Concat(usualRules(`\b(true|false)\b`, "\"'`/"), []rule{
			newRule(negateCondition, `\bif ?\(()`, negate("!", "")),
			newRule(changeResult, `\breturn ()`, result(";")),
			newRule(changeResult, `=> ?()[^{ ]`, func(s site) (edit, bool) {
				if arrowType.MatchString(s.line.Code[s.start:]) {
					return edit{}, false
				}
				return result(",;")(s)
			}),
			newRule(deleteStatement, effect, deleteWith("void 0", "{:")),
		}),
	}
}

var rust = language{
	spared:    regexp.MustCompile(`^(?:pub(?:\(\w+\))? )?(?:use |mod \w+;|extern crate |type |struct |enum )|^where\b|^ `), // A masked attribute is spaces.
	signature: regexp.MustCompile(`^[\w() ]*\bfn \w+[^(]*\(`),
	rules: slices.Concat(usualRules(`\b(true|false)\b`, `"`), []rule{
		newRule(negateCondition, `\bif ().* \{`, negate("!", "{")),
		newRule(changeResult, `\breturn ()`, rustDefault),
		newRule(changeResult, `^ -> [^{]*\{ ()[^;]*\}$`, rustDefault),
		newRule(changeResult, `^()(?:[\w&"(].*)?[\w)\]"?]$`, rustTail),
		newRule(deleteStatement, effect+`.*;$`, deleteWith("()", "{")),
	}),
}

// rustDefault replaces a result with its type's default value. A Result has none, so its content is replaced.
func rustDefault(s site) (edit, bool) {
	if strings.HasPrefix(s.line.Code[s.start:], "Ok(") {
		s.start += len("Ok(")
		s.end = s.start
	}
	if strings.HasPrefix(s.line.Code[s.start:], "Err(") {
		return edit{}, false
	}
	return replaceResult(s, ";", "Default::default()", "")
}

// rustTail replaces the expression with which a block ends.
func rustTail(s site) (edit, bool) {
	endsBlock := strings.HasPrefix(s.file.Neighbour(s.line, 1).Code, "}")
	if !endsBlock || !strings.ContainsAny(lastSign(s.file.Neighbour(s.line, -1)), "{};") {
		return edit{}, false
	}
	return rustDefault(s)
}

// javaMethod matches the start of a method, and has the type of its result as a group.
var javaMethod = regexp.MustCompile(`^(?:[a-z]+ )*(?:<.*> )?([\w.]+(?:<.*>)?(?:\[\])*) \w+\(`)

var java = language{
	spared:    regexp.MustCompile(`^(?:import |package |@\w+(?:\(.*|$)|(?:super|this)\()|\bserialVersionUID\b`),
	signature: regexp.MustCompile(`^(?:public|protected|private) [^=(]*\(`),
	rules: slices.Concat(usualRules(`\b(true|false)\b`, `"`), []rule{
		newRule(negateCondition, `\bif ?\(()`, negate("!", "")),
		newRule(changeResult, `\breturn ()`, javaResult),
		newRule(deleteStatement, effect+`.*;$`, deleteWith("", "{:")),
	}),
}

// javaResult replaces a result with a value of its method's type.
func javaResult(s site) (edit, bool) {
	for l := s.line; l != nil; l = l.Parent {
		m := javaMethod.FindStringSubmatch(l.Code)
		if m == nil || slices.Contains([]string{"return", "new", "else"}, m[1]) {
			continue
		}
		switch m[1] {
		case "boolean":
			return negate("!", ";")(s)
		case "int", "long", "short", "byte", "char", "float", "double":
			return replaceResult(s, ";", "0", "true ? 0 : ")
		}
		break
	}
	return replaceResult(s, ";", "null", "true ? null : ")
}

// shellStart matches what may stand before a command.
const shellStart = `(?:^|[{;] |then |else |do )`

var shell = language{
	spared:    regexp.MustCompile(`^(?:\. |source |set -|shopt )|<<`),
	signature: regexp.MustCompile(`^(?:function )?[\w:-]+ ?\(`),
	rules: []rule{
		newRule(negateCondition, `^(?:el)?if (! |)`, func(s site) (edit, bool) { return s.becomes("! "[len(s.text()):]) }),
		newRule(changeComparison, `(?:\[|\btest) (?:[^\]]* )?(-eq|-ne|-[lg][te]|-[zn]|!?=) `, swap),
		newRule(changeResult, shellStart+`(?:local |export |readonly )?\w+=()[^ ;(]`, func(s site) (edit, bool) {
			value, _ := s.expression("; ")
			return value.becomes("0")
		}),
		newRule(changeArithmetic, `\(\([^)]*[\w)}] ?([-+*/%]) ?[\w$(]`, swap),
		newRule(changeBoolean, ` (&&|\|\|) `, swap),
		newRule(deleteStatement, shellStart+`([a-z./][\w./-]*)(?:[ ;]|$)`, deleteCommand),
		newRule(changeNumber, `(?:\(\((?:[^)]*[ *+/-])?|\b(?:exit|return) )(\d+)\b`, increment),
		newRule(changeString, anyString, markString(`"'`)),
	},
}

var shellKeywords = strings.Fields("if then elif else fi for while until do done case esac in function local shift")

// deleteCommand puts the command that does nothing in the place of another.
func deleteCommand(s site) (edit, bool) {
	end, isClosed := scan(s.line.Code, s.start, ";")
	goesOn := strings.ContainsAny(lastSign(s.line)+lastSign(s.file.Neighbour(s.line, -1)), `\|&`)
	if slices.Contains(shellKeywords, s.text()) || !isClosed || goesOn {
		return edit{}, false
	}
	s.end = end
	return s.becomes(":")
}
