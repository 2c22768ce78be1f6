package runner

import (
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
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/specs"
)

// AdHoc makes a spec of one task for the repository around dir. When its work has
// landed the task waits for a message with more to do, until a person completes it.
//
// The task's document is in its run's folder, and never on its branch.
func AdHoc(ctx context.Context, dir, objective string) (*specs.Spec, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	objective = secrets.MaskOf(leak.WithSecrets(ctx, dir, config.Default())).Text(objective) // The objective names the branch.
	document, spec := schedule.ParseAdHoc(objective)
	if spec.Has(specs.Error) || spec.Tasks[0].Title == "" {
		return nil, fmt.Errorf("%q cannot be made a task; say in a sentence what is to be done", objective)
	}
	folder, err := makeRunFolder(ctx, repo, adHocName(objective))
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(folder, store.Trace), []byte(repo.Root), 0o600); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(folder, schedule.AdHocFile), document, 0o600); err != nil {
		return nil, err
	}
	return specs.Load(folder)
}

// DiscardAdHoc removes a task of [AdHoc] that [Run] has refused, so that no later run builds it.
// It does nothing once a run of the task has made its branch.
func DiscardAdHoc(ctx context.Context, spec *specs.Spec) error {
	if !store.IsAdHoc(spec.Path) {
		return fmt.Errorf("%s is not an ad-hoc task", spec.Path)
	}
	site, err := locate(ctx, spec)
	if err != nil {
		return err
	}
	tip, err := site.repo.Resolve(ctx, site.name.Ref())
	if err != nil || tip != "" || journal.Live(site.folder) {
		return err
	}
	return os.RemoveAll(site.folder)
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

func adHocName(objective string) string {
	const maxWords = 5
	start := strings.ToLower(fmt.Sprintf("do %.40s", objective))
	words := strings.Fields(notInName.ReplaceAllString(start, " "))
	return strings.Join(words[:min(len(words), maxWords)], "-")
}

// makeRunFolder makes the folder of a new run. It adds a number to the name if a run or a branch has that already.
func makeRunFolder(ctx context.Context, repo *git.Repo, base string) (string, error) {
	if err := os.MkdirAll(store.Runs(repo), 0o700); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		name := base
		if n > 1 {
			name = fmt.Sprintf("%s-%d", base, n)
		}
		if tip, _ := repo.Resolve(ctx, history.SpecNamed(name).Ref()); tip != "" {
			continue
		}
		folder := filepath.Join(store.Runs(repo), name)
		if err := os.Mkdir(folder, 0o700); !errors.Is(err, fs.ErrExist) {
			return folder, err
		}
	}
}
