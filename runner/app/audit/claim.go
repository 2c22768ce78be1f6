package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// A claim is a commit that says that it is a landing, with what the audit has found of it.
type claim struct {
	commit   git.Commit
	landing  history.Landing
	evidence history.Evidence
	project  proof.Project // This is how its changes are read.
	owed     []string      // These files were owed when it landed.

	verdict       Verdict // Any fault overrules this.
	faults, notes []string
}

func (c *claim) fault(format string, args ...any) {
	c.faults = append(c.faults, fmt.Sprintf(format, args...))
}

func (c *claim) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

// base returns the tip that the commit landed on.
func (c *claim) base() string { return c.commit.Parents[0] }

func (c *claim) entry() Entry {
	e := Entry{
		ID:         c.landing.Task,
		Title:      c.landing.Title,
		Commit:     c.commit.ID,
		Proof:      c.landing.Proof,
		Verdict:    c.verdict,
		Faults:     c.faults,
		Notes:      c.notes,
		Exceptions: c.landing.Trailers["Exception"],
		ApprovedBy: c.evidence.ApprovedBy,
		Strength:   c.landing.Trailers.First("Strength"),
		Reviewed:   c.landing.Review().IsApproval(),
	}
	if len(c.faults) > 0 {
		e.Verdict = Mismatch
	}
	return e
}

// restsOnSuite reports whether the suite and the checks are all the proof that the landing has, as for a change to a helper of the tests.
func (c *claim) restsOnSuite() bool {
	return c.landing.Proof == state.Checked || c.landing.Proof == state.Covered && len(c.evidence.Passed) == 0
}

// commands returns all that a replay of the claim may run.
func (c *claim) commands() []string {
	commands := slices.Concat(c.evidence.AllTests(), c.evidence.Fails, c.evidence.Suite, c.evidence.Strength.Commands)
	if c.restsOnSuite() {
		commands = append(commands, c.evidence.Checks...)
	}
	return commands
}

// upgrade mends what the first release may have left in the evidence: a secret in a test's
// name, which a replay reports masked, and the path of the user's checkout, which a replay would test.
func (c *claim) upgrade(ctx context.Context, repo *git.Repo) {
	e := &c.evidence
	mask := secrets.MaskOf(ctx)
	for _, ids := range [][]string{e.Passed, e.Failed, e.Excused, e.Flaky} {
		for i, id := range ids {
			ids[i] = mask.Text(id)
		}
	}
	for _, commands := range []*[]string{&e.Tests, &e.Fails, &e.Suite, &e.Checks, &e.HiddenTests, &e.Strength.Commands} {
		relative, err := pool.RelativeCommands(repo, *commands)
		if err != nil {
			c.fault("%v", err)
		}
		*commands = relative
	}
}
