package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// A stager brings loop's index of a worktree up to date with the files, less those that are nobody's work.
type stager struct{ w Worktree }

func stagerOf(w Worktree) stager { return stager{w} }

// snapshot takes the paths in untracked for new files. After a failure
// it starts again from a new index, since the old one may be damaged, or name objects that the user's "git gc" has pruned.
func (s stager) snapshot(ctx context.Context, skip, untracked []string) (string, error) {
	tree, err := s.writeTree(ctx, skip, untracked)
	if !isGitFailure(err) {
		return tree, err
	}
	if err := removeIfThere(s.w.index()); err != nil {
		return "", err
	}
	if _, err := s.w.call("").run(ctx, "read-tree", s.w.base()); err != nil {
		return "", err
	}
	return s.writeTree(ctx, skip, untracked)
}

func (s stager) writeTree(ctx context.Context, skip, untracked []string) (string, error) {
	if err := s.updateIndex(ctx, untracked, "--force-remove"); err != nil {
		return "", err
	}
	if err := s.stage(ctx, skip, false); err != nil {
		return "", err
	}
	if err := s.stageSubmodules(ctx, skip, untracked); err != nil {
		return "", err
	}
	if tree, ok := s.overlayOnBase(ctx); ok {
		return tree, nil
	}
	return s.w.call("").run(ctx, "write-tree")
}

// overlayOnBase writes the index's tree without a process. It is not ok if the index is not plain, or names a blob that is gone.
func (s stager) overlayOnBase(ctx context.Context) (tree string, ok bool) {
	index := readIndex(s.w)
	if index == nil {
		return "", false
	}
	changes, err := index.changesFrom(s.w.base())
	if err != nil {
		return "", false
	}
	files := map[string]File{}
	for _, c := range changes {
		if c.To != (File{}) && !s.w.objects.has(plumbing.AnyObject, c.To.Blob) {
			return "", false
		}
		files[c.Path] = c.To
	}
	tree, err = s.w.repo.Overlay(ctx, s.w.base(), files)
	return tree, err == nil
}

// stage brings the index up to date with the files. With trackedOnly it adds none.
func (s stager) stage(ctx context.Context, skip []string, trackedOnly bool) error {
	files, err := s.stageTracked(ctx)
	if err != nil {
		return err
	}
	if !trackedOnly {
		added, err := s.newFiles(ctx, skip)
		if err != nil {
			return err
		}
		files = append(files, added...)
	}
	if err := s.updateIndex(ctx, files, "--add", "--remove"); err != nil {
		return err
	}
	return s.unstageExcluded(ctx)
}

// stageTracked stages the changes to tracked files. If those are only edits, it returns the files instead, to be staged with the new ones.
func (s stager) stageTracked(ctx context.Context) (unstaged []string, err error) {
	if index := readIndex(s.w); index != nil {
		if edited, ok := index.edited(); ok {
			return edited, nil
		}
	}
	update := []string{"add", "--update", "--"}
	// Git would run "git status" in each submodule, with the holder's settings.
	for _, path := range append(submodulesOf(s.w).paths(), s.w.list(addedLinksList)...) {
		if isFolder(filepath.Join(s.w.Dir, path)) {
			update = append(update, ":(exclude,literal)"+path)
		}
	}
	_, err = s.w.call("").run(ctx, update...)
	return nil, err
}

// unstageExcluded takes the new files that are nobody's work out of the index, whoever has added them.
func (s stager) unstageExcluded(ctx context.Context) error {
	excluded := s.w.list(excludedList)
	marks := s.w.list(marksList)
	copied := s.w.list(copiedList)
	var copiedContents contents
	s.w.LoadState(contentsName, &copiedContents)
	if len(excluded) == 0 && len(copied) == 0 {
		return nil
	}
	out, err := s.w.call("").raw(ctx, "diff-index", "--cached", "-z", "--diff-filter=A", s.w.base(), "--")
	if err != nil {
		return err
	}
	var foreign []string
	for entry := range slices.Chunk(splitNul(out), 2) {
		blob := strings.Fields(entry[0])[3]
		file := entry[1]
		_, moved := slices.BinarySearch(marks, moveMark(filepath.Join(s.w.Dir, file)))
		if moved || covers(excluded, file) || covers(copied, file) {
			foreign = append(foreign, file)
		} else if copiedContents.has(filepath.Join(s.w.Dir, file)) {
			known, err := s.w.call("").raw(ctx, "ls-tree", "-r", "--object-only", s.w.base())
			if err != nil {
				return err
			}
			if !strings.Contains(known, blob) {
				foreign = append(foreign, file)
			}
		}
	}
	return s.updateIndex(ctx, foreign, "--force-remove")
}

func (s stager) updateIndex(ctx context.Context, paths []string, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	args := slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})
	_, err := s.w.call(strings.Join(paths, "\x00")+"\x00").run(ctx, args...)
	return err
}

// placeholder is the name of an index entry that makes git list the files of a folder which has a .git of its own.
const placeholder = ".loop-placeholder"

var emptyBlob = plumbing.ComputeHash(plumbing.BlobObject, nil).String()

// newFiles returns the files to add to the index, also those in folders that have a .git of their own, and the placeholders to remove.
// git lists such a folder in place of its files, unless the index has an entry below it.
func (s stager) newFiles(ctx context.Context, skip []string) ([]string, error) {
	var files, placeholders, seen []string
	for {
		paths, err := s.w.listUntracked(ctx, append(excluding(skip), "--exclude-standard")...)
		if err != nil {
			return nil, err
		}
		files = nil
		var entries strings.Builder
		for _, path := range without(paths, s.w.list(excludedList)) {
			folder, isNested := strings.CutSuffix(path, "/")
			if !isNested {
				files = append(files, path)
				continue
			}
			if slices.Contains(seen, folder) || s.isCheckoutOfItself(folder) {
				continue
			}
			seen = append(seen, folder)
			commit, err := s.newSubmodule(ctx, folder)
			if err != nil {
				return nil, err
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
		if _, err := s.w.call(entries.String()).run(ctx, "update-index", "-z", "--index-info"); err != nil {
			return nil, err
		}
	}
	return append(files, placeholders...), nil
}

// isCheckoutOfItself reports whether a folder is a linked worktree of the holder's repository, and so a second copy of the project.
func (s stager) isCheckoutOfItself(folder string) bool {
	link := linkedTo(filepath.Join(s.w.Dir, folder))
	if link == "" || filepath.Base(filepath.Dir(link)) != "worktrees" {
		return false
	}
	common := resolved(filepath.Dir(filepath.Dir(link)))
	return common == resolved(filepath.Join(s.w.Dir, ".git")) || common == resolved(s.w.repo.Common)
}

// newSubmodule returns the commit of a nested repository that .gitmodules declares, or "" if it is ordinary files.
func (s stager) newSubmodule(ctx context.Context, folder string) (string, error) {
	if !exists(s.w.Dir, ".gitmodules") {
		return "", nil
	}
	// A file that cannot be read declares nothing, and fails its judgement.
	settings, _ := submodulesOf(s.w).readSettings(ctx, ".gitmodules")
	if submoduleNames(settings)[folder] == "" {
		return "", ctx.Err()
	}
	commit := headOf(gitFolderOf(filepath.Join(s.w.Dir, folder)))
	if commit == "" {
		return "", nil
	}
	return commit, s.w.setList(addedLinksList, append(s.w.list(addedLinksList), folder))
}
