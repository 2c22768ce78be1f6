package state

import (
	"cmp"
	"slices"
)

// An ExceptionKind is a rule that a task would depart from.
type ExceptionKind string

// The kinds of exception.
const (
	ExceptAmended   ExceptionKind = "amended" // a frozen test, which was then red again
	ExceptRemoved   ExceptionKind = "removed"
	ExceptSkipped   ExceptionKind = "skipped"
	ExceptRewritten ExceptionKind = "rewritten"
	ExceptSnapshot  ExceptionKind = "snapshot"
	ExceptSettings  ExceptionKind = "settings" // that say how tests run
	ExceptNoRed     ExceptionKind = "no-red"
	ExceptEmpty     ExceptionKind = "empty"
	ExceptKind      ExceptionKind = "kind"
	ExceptJunk      ExceptionKind = "junk"
	ExceptHidden    ExceptionKind = "hidden-tests" // it lands without them
)

// An Exception is something that a task may do only with approval.
type Exception struct {
	Kind    ExceptionKind `json:"kind"`
	Subject string        `json:"subject"`           // a file, a test's id, or a few words
	Detail  string        `json:"detail,omitempty"`  // for whoever decides
	Version string        `json:"version,omitempty"` // of a file: an approval holds for this content alone
}

func (e Exception) String() string { return string(e.Kind) + ": " + e.Subject }

// A Plea is what an agent says in favour of an exception. With a Kind, it asks for its task to be of that one.
type Plea struct {
	Kind   string `json:"kind,omitempty"`
	Reason string `json:"reason"`
}

// A Debt is a test file that a task wrote, and that stays off the branch until it passes.
type Debt struct {
	File     string   `json:"file"`
	Tasks    []string `json:"tasks"` // that wrote it
	Red      string   `json:"red"`   // the commit that has it
	Commands []string `json:"commands"`
	Tests    []string `json:"tests,omitempty"` // that failed by name, in any file of that commit
}

// Hidden is how far a task's hidden tests have come. Nothing of their content is ever journalled.
type Hidden struct {
	Kept  bool   `json:"kept,omitempty"`
	Tries int    `json:"tries,omitempty"` // that gave none
	Fault string `json:"fault,omitempty"` // of the last of those
}

// An Unamended is where work stood before its tests were amended, in case that is not approved.
type Unamended struct {
	Phase   Phase    `json:"phase"`
	Base    string   `json:"base"`
	Merged  string   `json:"merged,omitempty"`
	Start   string   `json:"start"`
	Parents []string `json:"parents"`
	Red     Red      `json:"red"`
}

// The events of exceptions, debts, hidden tests and flaky ones.
type (
	// RedWaived has a task go on without a red: as one of another Kind, or as it is.
	RedWaived struct {
		Of
		Kind       string      `json:"kind,omitempty"`
		Step       Step        `json:"step"`
		Exceptions []Exception `json:"exceptions,omitempty"`
	}
	// ExceptionsRaised holds back work that has passed every test, until they are decided.
	ExceptionsRaised struct {
		Of
		Exceptions []Exception `json:"exceptions"`
	}
	// ExceptionsDecided approves all that were raised, unless it has a Refusal.
	ExceptionsDecided struct {
		Of
		By      string  `json:"by"`
		Refusal Refusal `json:"refusal,omitzero"`
		InRed   bool    `json:"in_red,omitempty"` // only a red turn could take back what was refused
	}
	// HiddenJudged keeps the hidden tests of a turn, unless it has a Fault.
	HiddenJudged struct {
		Of
		Fault string `json:"fault,omitempty"`
	}
	// FlakySeen names tests that failed and then passed on one tree.
	FlakySeen struct {
		Of
		Tests []string `json:"tests"`
	}
	// DebtsFound replaces the debts with those that git has.
	DebtsFound struct {
		ofRun
		Debts []Debt `json:"debts"`
	}
	// BranchStrayed names commits that something else put on the branch during a run. None is a landing, whatever it says.
	BranchStrayed struct {
		ofRun
		Commits []string `json:"commits"`
	}
)

// Ground is the commit of the branch that the work stands on: its base, or the last tip merged in.
func (w *Work) Ground() string { return cmp.Or(w.Merged, w.Base) }

// Unapproved returns those of the exceptions that have no approval yet.
func (w *Work) Unapproved(all []Exception) []Exception {
	return slices.DeleteFunc(slices.Clone(all), func(e Exception) bool {
		return slices.ContainsFunc(w.Approved, func(a Exception) bool { return a.String() == e.String() && a.Version == e.Version })
	})
}

func (w *Work) ask(exceptions []Exception) {
	w.Asked = slices.Concat(slices.DeleteFunc(slices.Clone(w.Asked), func(old Exception) bool {
		return slices.ContainsFunc(exceptions, func(e Exception) bool { return e.String() == old.String() })
	}), exceptions)
}

func (w *Work) freeze(e RedSeen) {
	again := w.Phase != PhaseRed // the turn that wrote these tests is yet to be judged as a green one
	if len(e.Amends) > 0 && w.Unamended == nil {
		w.Unamended = &Unamended{w.Phase, w.Base, w.Merged, w.Start, w.Parents, w.Red}
	}
	w.ask(e.Amends)
	if e.Red.Owed && !again && !e.SetAside {
		w.Head = e.Red.Commit
	}
	w.Base = w.Ground()
	w.Merged = ""
	w.Red = e.Red
	w.Green = Green{}
	w.Conflicts = nil
	w.Refusal = Refusal{}
	w.Errors = 0
	w.begin(PhaseGreen, StepTurn, e.Red.Commit, e.Red.Commit)
	if e.SetAside || again {
		w.Step, w.Paid = StepJudge, again
	}
}

func (w *Work) decide(e ExceptionsDecided) {
	raised, was := w.Raised, w.Unamended
	w.Raised = nil
	w.Verdict = nil
	w.Errors = 0
	if e.Refusal.Reason == "" {
		w.Approved = slices.Concat(w.Approved, raised)
		w.Step = StepLand
		w.Unamended = nil
		if !slices.Contains(w.Approvers, e.By) {
			w.Approvers = append(slices.Clip(w.Approvers), e.By)
		}
		return
	}
	w.Failures++
	w.Step = StepTurn
	w.Refusal = e.Refusal
	w.Green = Green{}
	w.Plea = nil
	w.Asked = slices.DeleteFunc(slices.Clone(w.Asked), func(a Exception) bool { return slices.Contains(raised, a) })
	switch {
	case was != nil:
		w.Phase = was.Phase
		w.Base = was.Base
		w.Merged = was.Merged
		w.Start = was.Start
		w.Parents = was.Parents
		w.Red = was.Red
		w.Unamended = nil
	case e.InRed || slices.ContainsFunc(raised, func(x Exception) bool { return x.Kind == ExceptKind || x.Kind == ExceptNoRed }):
		w.rebase(w.Ground(), PhaseRed, StepTurn)
	}
}

func (r *Run) applyToProof(t *Task, event TaskEvent) {
	switch e := event.(type) {
	case FlakySeen:
		r.noteFlaky(e.Tests)
	case ExceptionsDecided:
		if t.Status == Waiting {
			t.set(Pending, "")
		}
	case TaskLanded:
		t.Exceptions = e.Exceptions
		t.Unseparated = e.Unseparated
		if e.Recovered {
			return
		}
		r.noteFlaky(e.Flaky)
		r.Baseline.follow(e)
		if len(e.Added)+len(e.Gone) > 0 {
			kept := slices.DeleteFunc(slices.Clone(r.Baseline.Tests), func(id string) bool {
				_, gone := slices.BinarySearch(e.Gone, id)
				return gone
			})
			r.Baseline.Tests = slices.Sorted(slices.Values(append(kept, e.Added...)))
		}
		if len(e.Owes)+len(e.Paid) > 0 {
			r.owe(Settle(r.Debts, e.Owes, e.Paid))
		}
	}
}

// follow takes in what a landing has shown of the project's commands. It makes new lists, because attempts under way hold the old ones.
func (b *Baseline) follow(e TaskLanded) {
	b.Failing = slices.Concat(b.Failing, e.Excused)
	b.FailingChecks = slices.DeleteFunc(slices.Clone(b.FailingChecks), func(check string) bool { return slices.Contains(e.ChecksPassed, check) })
}

func (r *Run) noteFlaky(tests []string) {
	if len(tests) > 0 {
		r.Baseline.Flaky = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Baseline.Flaky, tests))))
	}
}

// Settle returns the debts after a landing. A new one takes over an older one of its file, which it was written on.
func Settle(debts, owes []Debt, paid []string) []Debt {
	debts = slices.DeleteFunc(slices.Clone(debts), func(d Debt) bool { return slices.Contains(paid, d.File) })
	for _, d := range owes {
		if i := slices.IndexFunc(debts, func(old Debt) bool { return old.File == d.File }); i >= 0 {
			union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
			debts[i] = Debt{d.File, union(debts[i].Tasks, d.Tasks), d.Red, union(debts[i].Commands, d.Commands), union(debts[i].Tests, d.Tests)}
		} else {
			debts = append(debts, d)
		}
	}
	return debts
}

// owe sets the debts. The node at which they fall due has something to do just while there are any.
func (r *Run) owe(debts []Debt) {
	r.Debts = debts
	for _, t := range r.Nodes {
		if !t.Role.Traits().CollectsDebts {
			continue
		}
		t.Ticked = len(debts) == 0
		switch {
		case t.Ticked && t.Status != Landed:
			t.set(Pending, "")
		case !t.Ticked && (t.Status == Ticked || t.Status == Landed):
			t.again()
		}
	}
}
