package proof

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// MaxFileBytes is the size above which GitHub and GitLab refuse a push.
const MaxFileBytes = 100 << 20

// A WrittenFile is a file that a change adds or alters.
type WrittenFile struct {
	Path string
	// Version differs whenever the content does.
	Version string
	Size    int64
	// Start has the first bytes of a file that may be a program.
	Start []byte
}

// A JunkGroup is files that do not belong in a repository, with the one exception that stands for them.
type JunkGroup struct {
	state.Exception
	Files []string
}

// Junk returns the dependencies, build output, logs and oversized files in a change, given all paths before and after it.
// What the project already keeps in git is its own business, and tests may have anything as data that a forge will take.
func Junk(written []WrittenFile, before, after []string) []JunkGroup {
	kept := map[string]bool{}
	for _, file := range before {
		for ; file != "." && !kept[file]; file = path.Dir(file) {
			kept[file] = true
		}
	}
	layout := sync.OnceValue(func() toolchain.Layout { return toolchain.LayoutOf(after) }) // Most changes do not need it.
	groups := map[string]JunkGroup{}
	add := func(subject, detail string, w WrittenFile) {
		group := groups[subject]
		version := fmt.Sprintf("%x", sha256.Sum256([]byte(group.Version+w.Path+w.Version)))
		group.Exception = state.Exception{Kind: state.ExceptJunk, Subject: subject, Detail: detail, Version: version}
		group.Files = append(group.Files, w.Path)
		groups[subject] = group
	}
	for _, w := range written {
		origin := toolchain.OriginOfFile(w.Path, w.Start)
		dir := path.Dir(w.Path)
		inOldFolder := dir == "." || kept[dir]
		if inOldFolder && origin == "" && w.Size <= MaxFileBytes {
			continue
		}
		folder, folderOrigin := layout().FolderOf(w.Path)
		isTestData := toolchain.IsFixture(w.Path) || origin == toolchain.Logged && toolchain.IsTestFile(w.Path)
		isNewOutput := origin != "" && folder == "" && !kept[w.Path]
		switch {
		case folder != "" && !kept[folder] && !toolchain.IsFixture(folder):
			add(folder+"/", "it looks like "+string(folderOrigin), w)
		case w.Size > MaxFileBytes:
			add(w.Path, fmt.Sprintf("it has %d MiB, and a forge refuses a file of more than %d", w.Size>>20, MaxFileBytes>>20), w)
		case isNewOutput && !isTestData:
			add(w.Path, "it looks like "+string(origin), w)
		}
	}
	var sorted []JunkGroup
	for _, subject := range slices.Sorted(maps.Keys(groups)) {
		sorted = append(sorted, groups[subject])
	}
	return sorted
}
