package syntax

import (
	"regexp"
	"slices"
)

var (
	identifier      = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*$`)
	assignment      = regexp.MustCompile(`^(?:[:+*/%&|^-]?=|\+\+|--)$`)
	shellAssignment = regexp.MustCompile(`^(?:export |local )?(\w+)=`)
	declaring       = regexp.MustCompile(`^(?:def|func|function|fn|fun|class|struct|enum|trait|interface|type|mod|object|record)$`)
	control         = regexp.MustCompile(`^(?:if|unless|for|while|until|loop|with|try|switch|match|case|select|do|\{)$`)
)

// IsIdentifier reports whether a word is a name or a keyword.
func IsIdentifier(word string) bool { return identifier.MatchString(word) }

// HasBlock reports whether the statement has statements of its own, and not only within an argument.
func (s Statement) HasBlock() bool { return slices.ContainsFunc(s.Groups, Group.IsBlock) }

// IsBlock reports whether the group holds statements.
func (g Group) IsBlock() bool { return !g.IsList }

// IsControl reports whether the statement is a condition, a loop or the like, whose blocks run as part of the one around it.
func (s Statement) IsControl() bool { return control.MatchString(s.Outer[0]) && s.HasBlock() }

// Declares returns the name of the function or the type that the statement declares, or "".
func (s Statement) Declares() string {
	if s.IsControl() || len(s.Assigns()) > 0 {
		return ""
	}
	for i, word := range s.Outer[:len(s.Outer)-1] {
		if declaring.MatchString(word) && IsIdentifier(s.Outer[i+1]) {
			return s.Outer[i+1]
		}
	}
	if !s.HasBlock() {
		return ""
	}
	// A method may have no keyword. Its name stands before its parameters, and after any annotation or receiver.
	for i := 1; i < len(s.Outer); i++ {
		isAnnotation := i > 1 && (s.Outer[i-2] == "@" || s.Outer[i-2] == ".")
		if name := s.Outer[i-1]; s.Outer[i] == "(" && IsIdentifier(name) && !declaring.MatchString(name) && !isAnnotation {
			return name
		}
	}
	return ""
}

// Assigns returns the variables that the statement sets. For a field or an element, that is the variable which has it.
func (s Statement) Assigns() []string {
	if m := shellAssignment.FindStringSubmatch(s.FirstLine); m != nil && !slices.Contains(s.Outer, m[1]) {
		return m[1:]
	}
	at := slices.IndexFunc(s.Outer, assignment.MatchString)
	if at < 1 || control.MatchString(s.Outer[0]) || !IsIdentifier(s.Outer[0]) && s.Outer[0] != "(" {
		return nil
	}
	if s.AssignsPart() {
		return s.Outer[:1]
	}
	var names []string
	target := s.Words[:slices.Index(s.Words, s.Outer[at])+1]
	for i, word := range target[:len(target)-1] {
		next := target[i+1]
		if IsIdentifier(word) && word != "_" && (i+2 == len(target) || slices.Contains([]string{",", ":", "}", "]", ")"}, next)) {
			names = append(names, word)
		}
		if next == ":" { // A type follows.
			break
		}
	}
	return names
}

// AssignsPart reports whether the statement sets a field or an element of something.
func (s Statement) AssignsPart() bool {
	at := slices.IndexFunc(s.Outer, assignment.MatchString)
	if at < 3 || !IsIdentifier(s.Outer[0]) || slices.Contains([]string{"const", "let", "var"}, s.Outer[0]) {
		return false
	}
	return s.Outer[at-2] == "." || s.Outer[at-1] == "]"
}
