package secrets

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

const redacted = "[redacted]"

// A Mask finds the values of secrets in text, in one pass however many there are. The zero Mask finds none.
type Mask struct {
	forms   []form         // The longest is first.
	starts  *[1 << 16]bool // It is indexed by the hash of a form's start.
	byStart map[uint16][]*form
	stubs   map[string]bool // It has each beginning of a form that is shorter than a start.

	words []string // These are named like secrets, and are too ordinary for anything but [Scrub] to mask.
}

// startBytes is how much of a form the index goes by. No form is shorter.
const startBytes = 4

// A form is one way in which a secret may be written.
type form struct {
	text        string
	placeholder string
	secret      Secret
}

func newMask(secrets []Secret) Mask {
	var forms []form
	seen := map[string]bool{}
	placeholders := map[string]bool{}
	for _, s := range secrets {
		for _, text := range spellings(s) {
			if len(text) < startBytes || seen[text] {
				continue
			}
			seen[text] = true
			placeholder := placeholderFor(s, placeholders)
			placeholders[placeholder] = true
			forms = append(forms, form{text, placeholder, s})
		}
	}
	return indexForms(forms)
}

func indexForms(forms []form) Mask {
	if len(forms) == 0 {
		return Mask{}
	}
	slices.SortStableFunc(forms, func(a, b form) int { return len(b.text) - len(a.text) })
	m := Mask{forms: forms, starts: new([1 << 16]bool), byStart: map[uint16][]*form{}, stubs: map[string]bool{}}
	for i, f := range forms {
		start := startOf(f.text, 0)
		m.starts[start] = true
		m.byStart[start] = append(m.byStart[start], &forms[i])
		for n := 1; n < startBytes; n++ {
			m.stubs[f.text[:n]] = true
		}
	}
	return m
}

// startOf returns a hash of the start that text has at an offset.
func startOf(text string, at int) uint16 {
	const goldenRatio = 0x9e3779b1
	start := uint32(text[at]) | uint32(text[at+1])<<8 | uint32(text[at+2])<<16 | uint32(text[at+3])<<24
	return uint16(start * goldenRatio >> 16)
}

// spellings returns a secret as it is, and then as a URL, JSON, XML, a test runner or base64 would have it.
func spellings(s Secret) []string {
	plain := s.parts
	if s.whole != "" {
		plain = append([]string{s.whole}, s.parts...)
	}
	all := slices.Clone(plain)
	for _, text := range plain {
		query := url.QueryEscape(text)
		quoted := inJSON(text, false)
		all = append(all,
			query, strings.ReplaceAll(query, "+", "%20"), strings.ReplaceAll(query, "%2F", "/"), url.PathEscape(text), url.User(text).String(),
			quoted, inJSON(text, true), strings.ReplaceAll(quoted, "/", `\/`), inJSON(quoted, false), xmlEscaper.Replace(text),
			pythonEscaper.Replace(text), strings.ReplaceAll(text, " ", "_"), // Go names a subtest in the second way.
		)
		// Within a longer text in base64, it may begin at any of three places. The bytes at its ends depend on their neighbours.
		for start := range min(3, len(text)) {
			rest := text[start:]
			all = append(all, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
		}
	}
	// An encoding that is this short could be anything.
	return slices.DeleteFunc(all, func(text string) bool { return len(text) < minSecretBytes && !slices.Contains(plain, text) })
}

var (
	xmlEscaper    = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
	pythonEscaper = strings.NewReplacer(`\`, `\\`, "'", `\'`)
)

func inJSON(text string, escapeHTML bool) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(text) // A string always encodes.
	return quoted.String()[1 : quoted.Len()-len("\"\n")]
}

// IsEmpty reports whether there is no secret to find.
func (m Mask) IsEmpty() bool { return len(m.forms) == 0 }

// next returns the first form that begins in text[from:before], and the longest of those that begin there.
func (m Mask) next(text string, from, before int) (int, *form) {
	if m.IsEmpty() {
		return 0, nil
	}
	for at := from; at < min(before, len(text)-startBytes+1); at++ {
		start := startOf(text, at)
		if !m.starts[start] {
			continue
		}
		for _, f := range m.byStart[start] {
			if strings.HasPrefix(text[at:], f.text) {
				return at, f
			}
		}
	}
	return 0, nil
}

// replace replaces the forms that begin before an offset. It returns the text up to there, or to the end of the last of them, and the rest.
func (m Mask) replace(text string, before int, with func(*form) string) (done, rest string) {
	var out strings.Builder
	from := 0
	for {
		at, f := m.next(text, from, before)
		if f == nil {
			break
		}
		out.WriteString(text[from:at])
		out.WriteString(with(f))
		from = at + len(f.text)
	}
	if from == 0 {
		return text[:before], text[before:]
	}
	end := max(from, before)
	out.WriteString(text[from:end])
	return out.String(), text[end:]
}

func anonymous(*form) string { return redacted }

// Text returns text with "[redacted]" for each secret.
func (m Mask) Text(text string) string {
	masked, _ := m.replace(text, len(text), anonymous)
	return masked
}

// unfinished returns the first offset from which text could still become a form if more followed, or else its length.
func (m Mask) unfinished(text string) int {
	for at := max(0, len(text)-len(m.forms[0].text)); at < len(text); at++ {
		if len(text)-at < startBytes {
			if m.stubs[text[at:]] {
				return at
			}
			continue
		}
		start := startOf(text, at)
		begins := func(f *form) bool { return len(f.text) > len(text)-at && strings.HasPrefix(f.text, text[at:]) }
		if m.starts[start] && slices.ContainsFunc(m.byStart[start], begins) {
			return at
		}
	}
	return len(text)
}
