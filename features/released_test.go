package features

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite"
)

// linkWorktrees remakes each worktree as the first release did: directly in its
// folder, linked to the user's repository, and with loop's state in git's record of it.
const linkWorktrees = `
	find "$XDG_CACHE_HOME" -name '*.loop' > ../states
	while read -r state; do
		new=${state%.loop}
		old=${new%/_/_/_/_/*}/${new##*/}
		rm -rf "$new/.git"
		git worktree prune
		git worktree add -q --detach "$old" "$(tr -d '"' < "$state/loop-base.json")"
		cp -R "$new/." "$old"
		[ ! -e "$new.owner" ] || mv "$new.owner" "$old.owner"
		record=$(git -C "$old" rev-parse --absolute-git-dir)
		rm "$state/loop-origin.json"
		mv "$state"/loop-* "$record"
		touch "$record/loop-made"
	done < ../states
	rm -r "$XDG_CACHE_HOME"/loop/*/*/_ .git/loop/homes`

// asFirstReleased turns a run that has ended into one that the first release began.
func asFirstReleased(w *world) error {
	if _, err := w.sh(linkWorktrees); err != nil {
		return err
	}
	run := filepath.Join(w.project, ".git", "loop", "runs", "calc")
	if err := os.RemoveAll(filepath.Join(run, "snapshot")); err != nil {
		return err
	}
	journal, err := sql.Open("sqlite", filepath.Join(run, "journal.db"))
	if err != nil {
		return err
	}
	_, err = journal.ExecContext(context.Background(), "UPDATE events SET body = replace(body, '/_/_/_/_/', '/')")
	return errors.Join(err, journal.Close())
}
