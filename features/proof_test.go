package features

import (
	"errors"
	"fmt"
	"strings"
)

// proofSteps are the words for what becomes of a spec of one task.
func proofSteps(v vocabulary, w *world) {
	v.step("nothing lands, because `(.*)`", func(reason string) error {
		return errors.Join(nothingLands(w), contains(w.last.String(), reason))
	})
	v.step("nothing lands, and the reviewer was asked about `(.*)`", func(exception string) error {
		return errors.Join(nothingLands(w), contains(w.last.String(), "not approved: "), contains(w.read("../prompt-of-review"), exception))
	})
	v.step("it lands as {text}(?:, with the exceptions `(.*)`)?", func(proof, exceptions string) error {
		return landsAs(w, proof, exceptions)
	})
	v.step(`the branch passes an audit`, func() error { return passesAudit(w) })
}

func nothingLands(w *world) error {
	if err := w.exitsWith(1); err != nil {
		return err
	}
	subjects, err := w.git("log", "--format=%s", "main.."+branch)
	return errors.Join(err, equalWords(subjects, "Take in the spec calc"))
}

func landsAs(w *world, proof, exceptions string) error {
	if err := w.exitsWith(0); err != nil {
		return err
	}
	var tasks []struct {
		Proof      string
		Exceptions []string
	}
	if err := readStatus(w, "tasks", &tasks); err != nil {
		return err
	}
	if t := tasks[0]; t.Proof != proof || strings.Join(t.Exceptions, ", ") != exceptions {
		return fmt.Errorf("it is %s, with %q, after: %s", t.Proof, t.Exceptions, w.last)
	}
	if exceptions == "" && strings.Contains(w.read("../prompt-of-review"), "## Exceptions") {
		return errors.New("a review was asked about exceptions")
	}
	return passesAudit(w)
}

// passesAudit audits a plain clone, with none of the user's settings.
func passesAudit(w *world) error {
	out, err := w.sh(`git clone -q -b loop/calc . "$SCRATCH/audited"; cd "$SCRATCH/audited"; XDG_CONFIG_HOME=$SCRATCH/none loop audit --yes`)
	if err != nil {
		return err
	}
	return contains(out, "0 mismatch\n0 unproven")
}
