package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// placeholder is the name of an index entry that makes git list the files of a folder which has a .git of its own.
const placeholder = ".loop-placeholder"

var emptyBlob = plumbing.ComputeHash(plumbing.BlobObject, nil).String()

// stageNew adds the new files to the index, also those in folders that have a .git of their own.
// git lists such a folder in place of its files, unless the index has an entry below it.
func (w Worktree) stageNew(ctx context.Context, skip []string) error {
	var files, placeholders, seen []string
	for {
		paths, err := w.others(ctx, append(excluding(skip), "--exclude-standard")...)
		if err != nil {
			return err
		}
		files = nil
		var entries strings.Builder
		for _, path := range without(paths, w.list(disownedList)) {
			folder, isNested := strings.CutSuffix(path, "/")
			if !isNested {
				files = append(files, path)
				continue
			}
			if slices.Contains(seen, folder) || w.isCheckoutOfItself(folder) {
				continue
			}
			seen = append(seen, folder)
			commit, err := w.newSubmodule(ctx, folder)
			if err != nil {
				return err
			}
			if commit != "" {
				entries.WriteString("160000 " + commit + "\t" + folder + "\x00")
				continue
			}
			entries.WriteString("100644 " + emptyBlob + "\t" + path + placeholder + "\x00")
			placeholders = append(placeholders, path+placeholder)
		}
		if entries.Len() == 0 {
			break
		}
		if _, err := w.call(entries.String()).run(ctx, "update-index", "-z", "--index-info"); err != nil {
			return err
		}
	}
	return w.updateIndex(ctx, append(files, placeholders...), "--add", "--remove")
}

// isCheckoutOfItself reports whether a folder is a linked worktree of the holder's repository, and so a second copy of the project.
func (w Worktree) isCheckoutOfItself(folder string) bool {
	link := linkedTo(filepath.Join(w.Dir, folder))
	if link == "" || filepath.Base(filepath.Dir(link)) != "worktrees" {
		return false
	}
	common := resolved(filepath.Dir(filepath.Dir(link)))
	return common == resolved(filepath.Join(w.Dir, ".git")) || common == resolved(w.repo.Common)
}

// newSubmodule returns the commit of a nested repository that .gitmodules declares, or "" if it is ordinary files.
func (w Worktree) newSubmodule(ctx context.Context, folder string) (string, error) {
	if !exists(w.Dir, ".gitmodules") {
		return "", nil
	}
	settings, _ := w.settingsIn(ctx, ".gitmodules") // one that cannot be read declares nothing, and fails its judgement
	if submoduleNames(settings)[folder] == "" {
		return "", ctx.Err()
	}
	commit := headOf(gitFolderOf(filepath.Join(w.Dir, folder)))
	if commit == "" {
		return "", nil
	}
	return commit, w.setList(addedLinksList, append(w.list(addedLinksList), folder))
}
