package report

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// LastResults is the file with the latest results of a spec, whether "loop verify" or a run had them.
// Nothing depends on it but what "loop scenarios" shows.
type LastResults string

// LastResultsOf returns the file of a spec.
func LastResultsOf(repo *git.Repo, spec history.Spec) LastResults {
	return LastResults(filepath.Join(repo.Common, "loop", "results", string(spec)+".json"))
}

// Read returns the results, or none if there are none that can be read.
func (l LastResults) Read() state.Verification {
	src, err := os.ReadFile(string(l))
	if err != nil {
		return state.Verification{}
	}
	var v state.Verification
	if err := json.Unmarshal(src, &v); err != nil {
		return state.Verification{}
	}
	return v
}

// Write replaces the results, in one step.
func (l LastResults) Write(v state.Verification) error {
	src, err := json.Marshal(v)
	if err != nil {
		return err
	}
	folder := filepath.Dir(string(l))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(folder, "new-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(src)
	err = errors.Join(err, f.Close())
	if err != nil {
		return err
	}
	return os.Rename(f.Name(), string(l))
}
