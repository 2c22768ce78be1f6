package secrets

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var homePath = regexp.MustCompile(`(^|[^\w.~/-]|://|(?:^|\s)-[A-Za-z])(?:/home|/Users|[A-Z]:\\+Users)[/\\]+[\pL\pN._@-]+`)

// Redact returns text without secrets, with a dot for the folder root, and a tilde for anyone's home.
func Redact(text, root string) string {
	home, _ := os.UserHomeDir()
	text = Scrub(MaskOf(context.Background()), text)
	return homePath.ReplaceAllString(withoutFolder(withoutFolder(text, root, "."), home, "~"), "${1}~")
}

func withoutFolder(text, folder, sign string) string {
	if !filepath.IsAbs(folder) || filepath.Dir(folder) == folder || !strings.Contains(text, filepath.Clean(folder)) {
		return text
	}
	whole := regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(filepath.Clean(folder)) + `($|[^\w-])`)
	for range 2 { // Two that share a separator, as in PATH, cannot match in one pass.
		text = whole.ReplaceAllString(text, "${1}"+sign+"${2}")
	}
	return text
}
