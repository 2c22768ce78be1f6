package specs

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// A boxHead is what opens a box's text: marks, an id, and more marks.
type boxHead struct {
	id                     string
	parallel, optionalMark bool
	stories                []string
	title                  string
}

var (
	optionalStar = regexp.MustCompile(`^\\?\*\s+`)
	headMark     = regexp.MustCompile(`^[*_]{0,2}[(（\[［【]\s*((?i:P)|Ｐ|(?i:US)\s?\d+(?:\s*[,/+&]\s*(?i:US)?\d+)*)\s*[)）\]］】][*_]{0,2}\s*`)
	trailingMark = regexp.MustCompile(`\s*[(（]P[)）]\s*$`)
	// In the middle of a title, the word is about something else: "Add an (optional) timeout".
	optionalWord = regexp.MustCompile(`(?i)^[*_]*` + optionalRemark + `|` + optionalRemark + `[*_]*(?:$|\s*[^\pL\s])|^optional\s*[:：]`)
	// Spec Kit's ids are decorated and extended in many ways: [T003], ✅ T005, T006-A.
	paddedHead = regexp.MustCompile("^[\\p{So}\\x{fe0f}\\s]*(\\*\\*)?[\\[`]?(T\\d{3,}(?:[\\w.-]{0,8}[A-Za-z\\d])?)[\\]`]?[.:]?" +
		`(\*\*)?(?:[.:]|\s+[—–·:-]+)?(?:\s[\p{So}\x{fe0f}\s]*|$)`)
	digitRun = regexp.MustCompile(`\d+`)
)

const optionalRemark = `[(（\[](?:optional|opcional|optionnel(?:le)?|可选|任意|オプション|선택)[)）\]]`

func isBox(l markdown.Line) bool { return l.Box != 0 && l.Kind == markdown.Item }

func readBoxHead(l markdown.Line) (h boxHead) {
	star := optionalStar.FindString(l.Text)
	text := l.Text[len(star):]
	h.optionalMark = star != ""
	text = h.readMarks(text)
	if m := paddedHeadOf(text); m != nil {
		h.id = m[2]
		text = strings.TrimSuffix(m[1], m[3]) + h.readMarks(text[len(m[0]):])
	} else if head := readHead(text); head.opensBox(text) {
		h.id = head.id
		text = head.emphasis + h.readMarks(text[head.length:])
	} else if l.Number > 0 {
		h.id = strconv.Itoa(l.Number)
	}
	if strings.HasSuffix(text, ")") || strings.HasSuffix(text, "）") {
		mark := trailingMark.FindString(text)
		text = text[:len(text)-len(mark)]
		h.parallel = h.parallel || mark != ""
	}
	h.title = text
	return h
}

// paddedHeadOf matches an id like T001. It skips the slow pattern for text that cannot have one.
func paddedHeadOf(text string) []string {
	if longestDigitRun(text) < 3 || isDigit(text[0]) {
		return nil
	}
	return paddedHead.FindStringSubmatch(text)
}

// opensBox is like opens, but takes any dotted number for an id.
func (h head) opensBox(text string) bool {
	if h.id == "" {
		return false
	}
	return h.opens(text) || isDigit(h.id[0]) && strings.Contains(h.id, ".")
}

func boxWithID(l markdown.Line) (boxHead, bool) {
	h := readBoxHead(l)
	return h, h.id != ""
}

func (h *boxHead) readMarks(text string) string {
	for text != "" && !isLetter(text[0]) && !isDigit(text[0]) {
		m := headMark.FindStringSubmatch(text)
		if m == nil {
			break
		}
		stories := digitRun.FindAllString(m[1], -1)
		h.stories = append(h.stories, stories...)
		h.parallel = h.parallel || stories == nil
		text = text[len(m[0]):]
	}
	return text
}

func parentID(id string) string { return id[:max(0, strings.LastIndexByte(id, '.'))] }
