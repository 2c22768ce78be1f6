package mutate

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof/lines"
)

// A goFile gathers the edits of a Go file. Go is parsed, because a mutant must know the types of a function's results,
// and must keep every variable and import in use.
type goFile struct {
	lines.File
	positions *token.FileSet
	edits     []edit
}

func goEdits(f lines.File) []edit {
	g := &goFile{File: f, positions: token.NewFileSet()}
	file, err := parser.ParseFile(g.positions, f.Path, f.Source, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	ast.PreorderStack(file, nil, g.visit)
	return g.edits
}

func (g *goFile) visit(node ast.Node, ancestors []ast.Node) bool {
	switch n := node.(type) {
	case *ast.ImportSpec, *ast.TypeSpec, *ast.FieldList:
		return false
	case *ast.IfStmt:
		g.negate(n.Cond)
	case *ast.SwitchStmt:
		g.negateCases(n)
	case *ast.BinaryExpr:
		g.swapOperator(n)
	case *ast.ReturnStmt:
		g.returnZeros(n, resultsOf(ancestors))
	case *ast.Ident:
		if n.Name == "true" || n.Name == "false" {
			g.add(changeBoolean, n.Pos(), n.End(), opposites[n.Name])
		}
	case *ast.BasicLit:
		g.changeLiteral(n)
	case *ast.BlockStmt:
		g.disable(n.List)
	case *ast.CaseClause:
		g.disable(n.Body)
	}
	return true
}

func (g *goFile) position(at token.Pos) token.Position { return g.positions.PositionFor(at, false) }

func (g *goFile) text(n ast.Node) string {
	return g.Source[g.position(n.Pos()).Offset:g.position(n.End()).Offset]
}

// add keeps an edit, unless it spans lines.
func (g *goFile) add(op operator, from, to token.Pos, text string) {
	start, end := g.position(from), g.position(to)
	if start.Line != end.Line {
		return
	}
	l := g.Lines[start.Line-1]
	g.edits = append(g.edits, edit{operator: op, line: l, start: start.Column - 1 - l.Indent, end: end.Column - 1 - l.Indent, text: text})
}

func (g *goFile) negate(condition ast.Expr) {
	g.add(negateCondition, condition.Pos(), condition.End(), "!("+g.text(condition)+")")
}

// negateCases leaves alone a switch on a value, whose cases are no conditions.
func (g *goFile) negateCases(n *ast.SwitchStmt) {
	for _, statement := range n.Body.List {
		clause, isCase := statement.(*ast.CaseClause)
		if isCase && n.Tag == nil && len(clause.List) > 0 {
			g.negate(clause.List[0])
		}
	}
}

func (g *goFile) swapOperator(n *ast.BinaryExpr) {
	sign := n.Op.String()
	op := changeArithmetic
	switch {
	case opposites[sign] == "", n.Op == token.ADD && strings.ContainsAny(g.text(n), "\"`"):
		return
	case n.Op == token.LAND, n.Op == token.LOR:
		op = changeBoolean
	case n.Op.Precedence() == token.EQL.Precedence():
		op = changeComparison
	}
	g.add(op, n.OpPos, n.OpPos+token.Pos(len(sign)), opposites[sign])
}

func (g *goFile) changeLiteral(n *ast.BasicLit) {
	switch n.Kind {
	case token.STRING:
		mark := n.Pos() + token.Pos(1+markOffset(n.Value[1:]))
		g.add(changeString, mark, mark, stringMark)
	case token.INT, token.FLOAT:
		g.add(changeNumber, n.Pos(), n.End(), "("+n.Value+" + 1)")
	default:
	}
}

// disable keeps statements from running. To delete one would often leave a name unused.
func (g *goFile) disable(statements []ast.Stmt) {
	for _, s := range statements {
		switch s := s.(type) {
		case *ast.AssignStmt:
			if s.Tok == token.DEFINE || g.text(s.Lhs[0]) == "_" {
				continue
			}
		case *ast.ExprStmt, *ast.IncDecStmt, *ast.SendStmt, *ast.DeferStmt, *ast.GoStmt:
		default:
			continue
		}
		g.add(deleteStatement, s.Pos(), s.End(), "if false { "+g.text(s)+" }")
	}
}

// resultsOf returns the types of the results of the innermost function among some nodes.
func resultsOf(ancestors []ast.Node) []ast.Expr {
	for _, node := range slices.Backward(ancestors) {
		var signature *ast.FuncType
		switch n := node.(type) {
		case *ast.FuncDecl:
			signature = n.Type
		case *ast.FuncLit:
			signature = n.Type
		default:
			continue
		}
		if signature.Results == nil {
			return nil
		}
		var results []ast.Expr
		for _, field := range signature.Results.List {
			results = append(results, slices.Repeat([]ast.Expr{field.Type}, max(1, len(field.Names)))...)
		}
		return results
	}
	return nil
}

var isZeroAlready = regexp.MustCompile(`^(?:0|nil|""|false|true|[\w.]+\{\})$`)

// returnZeros has a function return zero values in place of its results. This is the one mutant of a function that only delegates.
func (g *goFile) returnZeros(n *ast.ReturnStmt, results []ast.Expr) {
	if !slices.ContainsFunc(n.Results, func(e ast.Expr) bool { return !isZeroAlready.MatchString(g.text(e)) }) {
		return
	}
	var zeros []string
	for _, result := range results {
		zeros = append(zeros, zeroOf(types.ExprString(result)))
	}
	g.add(changeResult, n.Pos(), n.Pos(), "if true { return "+strings.Join(zeros, ", ")+" }; ")
}

var (
	numericType = regexp.MustCompile(`^(?:u?int\d*|float\d+|byte|rune)$`)
	nilableType = regexp.MustCompile(`^(?:error$|any$|\*|\[\]|map\[|func\(|chan )`)
)

func zeroOf(typeName string) string {
	switch {
	case typeName == "string":
		return `""`
	case typeName == "bool":
		return "false"
	case numericType.MatchString(typeName):
		return "0"
	case nilableType.MatchString(typeName):
		return "nil"
	}
	return "*new(" + typeName + ")"
}
