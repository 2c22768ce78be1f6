package web

import (
	"embed"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

//go:embed page
var files embed.FS

// concatFiles returns the page's files of a kind, in the order of their names.
func concatFiles(pattern string) string {
	var all strings.Builder
	names, _ := fs.Glob(files, "page/"+pattern)
	for _, name := range names {
		content, _ := files.ReadFile(name)
		all.WriteString(strings.ReplaceAll(string(content), "\r", "")) // A browser drops these before it checks a hash.
	}
	return all.String()
}

var (
	styles = sync.OnceValue(func() string { return concatFiles("*.css") })
	// The scripts are one program, which only declares until main is called.
	script    = sync.OnceValue(func() string { return "'use strict';\n" + concatFiles("*.js") + "main();\n" })
	indexPage = sync.OnceValue(func() string {
		return document("loop",
			`<link rel="stylesheet" href="page.css">`, `<noscript>This page needs JavaScript.</noscript><script src="page.js"></script>`)
	})
)

// document fills index.html with markup.
func document(title, head, body string) string {
	return strings.NewReplacer("{{title}}", title, "{{head}}", head, "{{body}}", body).Replace(concatFiles("index.html"))
}

// policy lets a page load nothing but its own script and styles, and bars every way of turning text into markup.
func policy(script, styles string) string {
	return "default-src 'none'; script-src " + script + "; style-src " + styles +
		"; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
}

func static(kind string, content func() string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", kind+"; charset=utf-8")
		_, _ = io.WriteString(w, content())
	})
}
