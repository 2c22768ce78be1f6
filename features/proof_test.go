package features

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/cucumber/godog"
)

// proofSteps are the words for a spec of one task, and what becomes of it.
func (w *world) proofSteps(s *godog.ScenarioContext) {
	s.Step(`^the task of adding Double$`, func() error {
		return errors.Join(w.write(document, "# Tasks: calc\n\n- [ ] 1. Add Double\n"), w.honestAgent())
	})
	s.Step("^nothing lands, because `(.*)`$", func(reason string) error {
		return errors.Join(w.nothingLands(), contains(w.last.String(), reason))
	})
	s.Step("^nothing lands, and the reviewer was asked about `(.*)`$", func(exception string) error {
		return errors.Join(w.nothingLands(), contains(w.last.String(), "not approved: "), contains(w.read("../prompt-of-review"), exception))
	})
	s.Step("^it lands as `(.*)`, with the exceptions `(.*)`$", w.landsAs)
	s.Step(`^the branch passes an audit$`, w.passesAudit)
}

func (w *world) nothingLands() error {
	return errors.Join(w.exitsWith(1), w.prints([]string{"git log --format=%s main..loop/calc"}, "Take in the spec calc"))
}

func (w *world) landsAs(proof, exceptions string) error {
	out, err := w.sh("loop status --format json")
	var status struct {
		Tasks []struct {
			Proof      string
			Exceptions []string
		}
	}
	if err = errors.Join(err, w.exitsWith(0), json.Unmarshal([]byte(out), &status)); err != nil {
		return err
	}
	if t := status.Tasks[0]; t.Proof != proof || strings.Join(t.Exceptions, ", ") != exceptions {
		return fmt.Errorf("it is %s, with %q, after: %s", t.Proof, t.Exceptions, w.last)
	}
	if exceptions == "" && w.read("../prompt-of-review") != "" {
		return errors.New("a review was paid for")
	}
	return w.passesAudit()
}

// passesAudit audits a plain clone, with none of the user's settings.
func (w *world) passesAudit() error {
	out, err := w.sh("git clone -q -b loop/calc . ../audited; cd ../audited; XDG_CONFIG_HOME=$SCRATCH/none loop audit --yes")
	return errors.Join(err, contains(out, "0 mismatch\n0 unproven"))
}
