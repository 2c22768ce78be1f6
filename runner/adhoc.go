package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/specs"
)

// An ad-hoc task's document is in its run's folder, and never on its branch.
const adHocName = "tasks.md"

const ownDialect = "the-loop"

var adHocForm = specs.Options{Dialect: ownDialect}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// AdHoc makes a spec of one task for the repository around dir. When its work has
// landed the task waits for a message with more to do, until a person completes it.
func AdHoc(ctx context.Context, dir, objective string) (*specs.Spec, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	objective = secrets.MaskOf(leak.Know(ctx, dir, config.Default())).Text(objective) // It names the branch.
	document := oneTask(objective)
	if s := adHocForm.Parse(adHocName, document); s.Has(specs.Error) || s.Tasks[0].Title == "" {
		return nil, fmt.Errorf("%q cannot be made a task; say in a sentence what is to be done", objective)
	}
	words := strings.Fields(notInName.ReplaceAllString(strings.ToLower(fmt.Sprintf("do %.40s", objective)), " "))
	base := strings.Join(words[:min(len(words), 5)], "-")
	if err := os.MkdirAll(store.Runs(repo), 0o700); err != nil {
		return nil, err
	}
	for n, name := 2, base; ; n, name = n+1, fmt.Sprintf("%s-%d", base, n) {
		if branch, _ := repo.Resolve(ctx, history.SpecNamed(name).Ref()); branch != "" {
			continue
		}
		folder := filepath.Join(store.Runs(repo), name)
		if err := os.Mkdir(folder, 0o700); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		err := errors.Join(os.WriteFile(filepath.Join(folder, store.Trace), []byte(repo.Root), 0o600), os.WriteFile(filepath.Join(folder, adHocName), document, 0o600))
		if err != nil {
			return nil, err
		}
		return specs.Load(folder)
	}
}

func oneTask(text string) []byte {
	return []byte("- [ ] 1. " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n")
}

// task returns what a task is to do now. For an ad-hoc one that has landed before,
// that is the message which woke it, and which also gives its kind.
func (r *run) task(id string) specs.Task {
	task := r.plan.Node(id).Task
	t := r.state.Task(id)
	message := cmp.Or(t.Round, strings.Join(t.Unread, "\n"))
	if !t.Open || t.Commit == "" || message == "" || t.Attested {
		return r.withContext(task, t)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	round := adHocForm.Parse(adHocName, oneTask(first)).Tasks[0]
	if round.Kind == specs.Check || round.Kind == specs.Manual { // it was said to the agent, after all
		round.Kind = specs.Chore
	}
	return specs.Task{ID: id, Title: round.Title, Kind: round.Kind, Text: message + "\n\nThis follows on from earlier work, which has landed:\n\n" + task.Text}
}
