//go:build real

package features

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
)

// diskActions fill and free the small disk. They keep their errors to themselves, as a careless program would.
var diskActions = []actionRule{
	{`ignores? errors`, `set +e`},
	{`ignores? errors and SIGTERM`, `set +e; trap '' TERM`},
	{`fills? the disk`, `cat /dev/zero > "$SCRATCH/small/filler/x" 2> /dev/null`},
	{`uses? up the disk's inodes`, `(n=0; while true > "$SCRATCH/small/filler/$n"; do n=$((n + 1)); done) 2> /dev/null`},
	{`makes? room on the disk`, `rm -f "$SCRATCH"/small/filler/*`},
	{`rewrites? {file} to add {text}`, `{ cat $1 > new; echo $2 >> new; mv new $1; } 2> /dev/null`},
}

func diskSteps(v vocabulary, w *world) {
	v.step(`a small disk holds the cache( and the project)?`, func(andProject string) error {
		if err := mountSmallDisk(w); err != nil {
			return err
		}
		w.env = append(w.env, "XDG_CACHE_HOME="+w.path("../small/cache"))
		if andProject == "" {
			return nil
		}
		return errorOf(w.sh("cd ..; mv project small; ln -s small/project project"))
	})
	v.step(`the agent took the turn {word} once`, func(turn string) error {
		others := func(taken string) bool { return taken != turn }
		return turnsWere(w, slices.DeleteFunc(turns(w), others), turn)
	})
}

// mountSmallDisk mounts ../small, which only the mount namespace of .ci/isolate sees.
func mountSmallDisk(w *world) error {
	if err := w.write("../small/.keep", ""); err != nil {
		return err
	}
	disk := w.path("../small")
	mount := exec.CommandContext(context.Background(), "mount", "-t", "tmpfs", "-o", "size=48m,nr_inodes=2000", "tmpfs", disk)
	if out, err := mount.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	w.cleanups = append(w.cleanups, func() { _ = exec.CommandContext(context.Background(), "umount", "--lazy", disk).Run() })
	return w.write("../small/filler/x", "")
}
