package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/agent/standing"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A briefer gathers what attempts and landings are told. It also gives the scheduler its [schedule.Facts].
type briefer struct {
	site  *site
	tasks *schedule.Tasks
	mask  secrets.Mask
	env   *attempt.Env

	hook      git.Hook          // the hook that runs before each landing, if there is one
	history   branch.Log        // the branch's history when the run started
	project   toolchain.Project // the project at the branch's tip
	prompts   prompt.File
	ruleFiles standing.Files
}

func (b *briefer) Opening(id string) state.TaskStarted {
	in := b.input(id)
	phase, step := in.Opening()
	fold := b.tasks.State
	return state.TaskStarted{
		Of:      state.Of{Task: id},
		Base:    fold.Tip,
		Phase:   phase,
		Step:    step,
		Failing: fold.Baseline.Failing,
		Owed:    in.Work.Owed,
	}
}

func (b *briefer) EnforcesMaxCost(name string) bool {
	return agent.EnforcesMaxCost(b.tasks.Config, name)
}

func (b *briefer) Mask(text string) string { return secrets.Masked(b.mask, text) }

func (b *briefer) IsInHistory(id string) bool { return b.history.Landings(nil).Has(id) }

// agentOf returns the name of a node's own agent, also before any run has chosen one.
func (b *briefer) agentOf(id string) string {
	if name := b.tasks.AgentOf(id); name != "" {
		return name
	}
	return agent.Detect()
}

// given returns the commands of the settings. Their secrets are placeholders, as in the journal, the trailers and prompts.
func (b *briefer) given() toolchain.Given {
	test := b.tasks.Config.Test
	test.Suite = secrets.Masked(b.mask, test.Suite)
	test.Checks = secrets.Masked(b.mask, test.Checks)
	return toolchain.GivenIn(test)
}

// projectAt returns the project's commands on a commit: those that the settings give, and the rest as detected.
func (b *briefer) projectAt(commit string) (toolchain.Project, error) {
	return toolchain.Detect(b.site.repo.At(commit), b.given())
}

// detectProject has all later briefs go by the project of a commit.
func (b *briefer) detectProject(commit string) error {
	project, err := b.projectAt(commit)
	if err != nil {
		return err
	}
	b.project = project
	return nil
}

// readPrompts takes them from the user's checkout, and never from an agent's tree.
func (b *briefer) readPrompts(toolbox *agent.Toolbox) error {
	prompts, err := toolbox.Prompts(b.tasks.Config, b.site.repo.Root)
	if err != nil {
		return err
	}
	b.prompts = prompts
	return nil
}

// readRuleFiles takes them from the user's checkout, since a worktree lacks those that are uncommitted or ignored.
func (b *briefer) readRuleFiles(ctx context.Context) error {
	files, err := b.site.repo.Checkout.Files(ctx)
	if err != nil {
		return err
	}
	b.ruleFiles = standing.Read(b.site.repo.Root, append(files, b.site.documents...))
	for name, content := range b.ruleFiles {
		b.ruleFiles[name] = b.mask.Text(content)
	}
	return nil
}

func (b *briefer) rules() proof.Rules {
	settings := b.tasks.Config
	rules := proof.Rules{
		Document:    b.site.document,
		TestingPlan: b.site.testingPlan,
		Given:       b.given(),
		TestFiles:   settings.Test.Files,
		Baseline:    b.tasks.State.Baseline,
		Rows:        proof.Rows(b.tasks.Plan.Spec),
		Each:        b.tasks.Plan.EachLanding,
		Strict:      settings.Require == config.RedGreen,
		Hidden:      settings.HiddenTests,
		Mutants:     settings.Mutants,
		Review:      !settings.TaskReview.Off,
	}
	return rules.For(b.project)
}

// input returns what an attempt at a node is told, apart from what has landed before it.
func (b *briefer) input(id string) attempt.Input {
	t := b.tasks.State.Task(id)
	work := t.Work
	if work.Phase == "" {
		work.Owed = b.tasks.OwedTo(id)
	}
	task := b.withBatch(b.tasks.Current(id), b.tasks.BatchOf(t))
	task.Text = b.tasks.Plan.Spec.Relative(task.Text) // No path in it may lead out of the worktree.
	task.Cited = slices.Concat(b.quotesForWorker(t), task.Cited)
	settings := b.tasks.Config
	return attempt.Input{
		Spec:          b.site.name,
		Task:          task,
		Parts:         b.titlesOf(b.tasks.BatchOf(t)),
		Companions:    b.site.documents[min(1, len(b.site.documents)):],
		Role:          t.Role,
		Rework:        schedule.IsRework(t),
		Work:          work,
		Rules:         b.rules(),
		Others:        b.tasks.OthersMayPay(t),
		ByPerson:      settings.Exceptions == config.Person,
		Attempts:      settings.Attempts,
		TurnLimit:     settings.Timeouts.Turn,
		IdleLimit:     settings.Timeouts.Idle,
		Continuations: goal.Cap(settings.Continuations),
		Prompts:       b.prompts,
		Standing:      b.ruleFiles,
	}
}

// attemptInput returns all that an attempt at a node is told, but for the excerpts of the design.
func (b *briefer) attemptInput(id string) attempt.Input {
	fold := b.tasks.State
	t := fold.Task(id)
	in := b.input(id)
	in.Move = b.tasks.NextMove(t)
	footing := t.Work.Footing
	if in.Move != nil {
		footing = in.Move.Footing
	}
	in.Titles = map[string]string{}
	for _, id := range footing.Lacks {
		in.Titles[id] = fold.Task(id).Title
	}
	if t.Role.Traits().OrdersTasks {
		isDone := func(task specs.Task) bool { return fold.Task(task.ID).Finished() }
		in.Listing = attempt.ListingOf(b.tasks.Plan.Spec, b.tasks.Unplaced(), isDone)
	}
	if traits := t.Role.Traits(); traits.VerifiesPlan || traits.CollectsDebts {
		in.Verified = fold.Verification
	}
	for _, seen := range fold.Seen(t) {
		if d := fold.Task(seen); d.IsTask() && (d.Status == state.Landed || d.Status == state.Ticked) {
			in.Dependencies = append(in.Dependencies, attempt.Dependency{ID: d.ID, Title: d.Title, Commit: d.Commit})
		}
	}
	for _, p := range footing.Early {
		if d := fold.Task(p.Task); !d.Done() {
			in.Dependencies = append(in.Dependencies, attempt.Dependency{ID: d.ID, Title: d.Title, Commit: p.Commit, Ground: p.Ground})
		}
	}
	in.Notes = attempt.NotesFor(fold, in) // This goes by the dependencies, so it comes last.
	return in
}

func (b *briefer) titlesOf(ids []string) []string {
	var titles []string
	for _, id := range ids {
		titles = append(titles, b.tasks.Plan.Node(id).Task.Title)
	}
	return titles
}

// withBatch returns a task that asks for all of its batch too.
func (b *briefer) withBatch(task specs.Task, batch []string) specs.Task {
	if len(batch) == 0 {
		return task
	}
	rules := b.rules()
	texts := []string{"It has several parts. Do them all, in this order.", task.Text}
	for _, id := range batch {
		other := b.tasks.Plan.Node(id).Task
		texts = append(texts, other.Text)
		task.Files = slices.Concat(task.Files, other.Files)
		task.Requirements = slices.Concat(task.Requirements, other.Requirements)
		for _, command := range rules.Commands(other, nil) {
			if own := rules.Commands(task, nil); !slices.Contains(own, command) {
				task.Test = specs.Test{Commands: append(slices.Clip(own), command), Checks: task.Test.Checks}
			}
		}
		task.Test.Checks = slices.Compact(slices.Concat(task.Test.Checks, other.Test.Checks))
		for _, excerpt := range other.Cited {
			if !slices.Contains(task.Cited, excerpt) {
				task.Cited = append(slices.Clip(task.Cited), excerpt)
			}
		}
	}
	task.Text = strings.Join(texts, "\n\n")
	return task
}

// quotesForWorker returns what a prompt must quote on a worker, whose worktree has no copy of an ignored document.
func (b *briefer) quotesForWorker(t *state.Task) []specs.Excerpt {
	if !b.tasks.OnWorkers || len(b.site.ignored) == 0 {
		return nil
	}
	excerpts := []specs.Excerpt{{
		Source: "loop",
		Text:   "Your worktree lacks " + strings.Join(b.site.ignored, ", ") + ", because git ignores that. Go by what is quoted here.",
	}}
	if !t.Role.Traits().ReviewsTasks {
		return excerpts
	}
	quoted := map[string]bool{}
	for _, task := range b.tasks.Plan.Spec.Tasks {
		excerpts = append(excerpts, specs.Excerpt{Source: "task " + task.ID, Text: task.Text})
		for _, requirement := range task.Required {
			if !quoted[requirement.Source] {
				excerpts = append(excerpts, requirement)
			}
			quoted[requirement.Source] = true
		}
	}
	return excerpts
}
