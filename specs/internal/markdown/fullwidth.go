package markdown

import (
	"regexp"
	"strings"
)

// wideHead is the start of a list item or a heading as an East Asian keyboard gives it.
var (
	wideHead = regexp.MustCompile(`^(\s*)([-*+－＊＋•・]\s*[\[［].[\]］][*＊]?|[#＃]+)(\s*(?:\*\*)?(?:\pL{1,9} ?)?[\d０-９](?:[.．]?[\d０-９])*[.．:：)）、]?)?`)
	narrow   = strings.NewReplacer(
		"－", "-", "＊", "*", "＋", "+", "•", "-", "・", "-", "［", "[", "］", "]", "ｘ", "x", "Ｘ", "X",
		"＃", "#", "．", ".", "：", ":", "）", ")", "、", ".", "Ｔ", "T",
		"０", "0", "１", "1", "２", "2", "３", "3", "４", "4", "５", "5", "６", "6", "７", "7", "８", "8", "９", "9",
	)
)

// asciiHead writes a line's bullet, box and id in ASCII. The rest is its author's prose, and stays.
func asciiHead(line string) string {
	if isASCII(line[:min(len(line), 48)]) {
		return line
	}
	m := wideHead.FindStringSubmatch(line)
	if m == nil {
		return line
	}
	lead := narrow.Replace(m[2])
	id := narrow.Replace(m[3])
	rest := line[len(m[0]):]
	alreadyASCII := lead == m[2] && id == m[3]
	lacksSpace := strings.ContainsAny(id, ".:") && rest != "" && !isASCII(rest[:1])
	if alreadyASCII && !lacksSpace {
		return line
	}
	if lead[0] != '#' {
		lead = lead[:1] + " " + strings.TrimLeft(lead[1:], " \t")
	}
	if !strings.HasPrefix(rest, "*") {
		rest = " " + strings.TrimLeft(rest, " ")
	}
	return strings.TrimRight(m[1]+lead+" "+strings.TrimSpace(id), " ") + rest
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= 0x80 {
			return false
		}
	}
	return true
}
