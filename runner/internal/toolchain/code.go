package toolchain

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/syntax"
)

// inertFiles names documents, settings and assets. Any other file with an extension is taken for code, so that a language
// which loop does not know gets no less scrutiny.
var inertFiles = strings.Fields(`
	*.{md,mdx,markdown,rst,adoc,txt,text,tex,pdf,1,cff,po,pot,mo,log,out,patch,diff}
	*.{json,jsonc,json5,jsonl,yml,yaml,toml,ini,cfg,conf,config,xml,plist,properties,lock,sum,mod,env,example,sample,in,typed,nix,mk}
	*.{csv,tsv,html,htm,css,scss,sass,less,svg,png,jpg,jpeg,gif,webp,avif,ico,woff,woff2,ttf,otf,mp3,mp4,wav,webmanifest,jar,zip,gz,bin,dat}
	{Dockerfile,Containerfile,LICENSE,LICENCE,COPYING}* *.{dockerfile,sln}`)

func isInert(file string) bool { return !IsSource(file) && isNamed(file, inertFiles) }

// besideProduct has the folders at a repository's root whose programs are no part of the product.
var besideProduct = []string{"doc", "docs", "example", "examples", "bench", "benches", "benchmark", "benchmarks", "fuzz"}

// MayBeCode reports whether a file that is not a test may say how the product behaves. Documents, settings and assets do not.
func MayBeCode(file string) bool {
	top, _, isNested := strings.Cut(file, "/")
	switch {
	case isNested && (top[0] == '.' || slices.Contains(besideProduct, top)), path.Base(file)[0] == '.':
		return false
	case isInert(file), IsManifest(file), isNamed(file, []string{"*.bench.*", "gradlew*", "mvnw*"}):
		return false
	}
	return !isNamed(file, toolSources()) || isBelow(file, "src", "app", "lib")
}

// IsCode is [MayBeCode] for a file whose content is known. Code is text, and has an extension or names its interpreter.
func IsCode(file string, content []byte) bool {
	isText := len(content) > 0 && !bytes.ContainsRune(content, 0)
	return MayBeCode(file) && isText && (path.Ext(file) != "" || bytes.HasPrefix(content, []byte("#!")))
}

// NotationOf returns how a file writes its comments, strings and blocks.
func NotationOf(file string) *syntax.Notation {
	if isNamed(file, []string{otherBraces}) {
		return syntax.Braces
	}
	return cmp.Or(languageOf(file).notation, syntax.Lines)
}
