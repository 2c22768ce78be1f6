package github

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/google/go-github/v93/github"

	"github.com/loop/loop/runner/forge/internal/wire"
)

// Bounds on what is read of failed check runs. The two sizes together fit a task's quotation.
const (
	maxExplained       = 20 // Explaining one run takes up to three requests.
	maxAnnotations     = 100
	maxAnnotationChars = 2000
	maxLogBytes        = 3500
	maxLogLineBytes    = 500
)

// whyFailed returns a run's annotations, and for a job of Actions, which has no summary, the end of its log.
// The check is of use without either, so what cannot be read is only noted.
func (a api) whyFailed(ctx context.Context, r *sdk.CheckRun) string {
	isJob := r.GetApp().GetSlug() == actionsApp
	if !isJob && r.GetOutput().GetAnnotationsCount() == 0 {
		return ""
	}
	why, err := a.annotations(ctx, r.GetID())
	if err != nil {
		why = fmt.Sprintf("Its annotations cannot be read: %.300v", err)
	}
	if !isJob {
		return why
	}
	tail, err := a.jobLog(ctx, r.GetID()) // A job has the id of its check run.
	switch {
	case err != nil:
		why += fmt.Sprintf("\n\nIts log cannot be read: %.300v", err)
	case tail != "":
		why += "\n\nThe end of its log:\n" + tail
	}
	return strings.TrimSpace(why)
}

// annotations returns the failures, a line each. Only where there are none do warnings count.
func (a api) annotations(ctx context.Context, run int64) (string, error) {
	all, err := list(maxAnnotations, func(page sdk.ListOptions) ([]*sdk.CheckRunAnnotation, *sdk.Response, error) {
		return a.sdk.Checks.ListCheckRunAnnotations(ctx, a.owner, a.name, run, &page)
	}, func(n *sdk.CheckRunAnnotation) (*sdk.CheckRunAnnotation, bool) {
		return n, n.GetAnnotationLevel() != "notice"
	})
	isFailure := func(n *sdk.CheckRunAnnotation) bool { return n.GetAnnotationLevel() == "failure" }
	anyFailure := slices.ContainsFunc(all, isFailure)
	var inFiles, others []string
	for _, n := range all {
		text := strings.TrimPrefix(n.GetTitle()+": "+n.GetMessage(), ": ")
		switch {
		case anyFailure && !isFailure(n):
		case n.GetPath() == "" || n.GetPath() == ".github": // Actions puts here what is about no file.
			others = append(others, text)
		default:
			inFiles = append(inFiles, fmt.Sprintf("%s:%d: %s", n.GetPath(), n.GetStartLine(), text))
		}
	}
	return fmt.Sprintf("%.*s", maxAnnotationChars, strings.Join(append(inFiles, others...), "\n")), err
}

// jobLog asks the API where the log is, which is on another host, and reads it there without the token.
func (a api) jobLog(ctx context.Context, job int64) (tail string, err error) {
	const renames = 1 // A repository that was renamed redirects once within the API.
	address, _, err := a.sdk.Actions.GetWorkflowJobLogs(ctx, a.owner, a.name, job, renames)
	if err != nil {
		return "", wire.ReadError(err)
	}
	base, err := url.Parse(a.sdk.BaseURL())
	if err != nil {
		return "", err
	}
	err = wire.Download(ctx, base, address, func(log io.Reader) (err error) {
		tail, err = logTail(log)
		return err
	})
	return tail, err
}

var logNoise = regexp.MustCompile(`^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?|\x1b\[[0-9;]*[A-Za-z]|##\[(?:end)?group\]`)

// logTail returns the lines up to a log's last error, or to its end if it has none. What follows an error is the job's clean-up.
func logTail(log io.Reader) (string, error) {
	const keptLines = 200
	var recent, atError []string
	lines := bufio.NewReaderSize(log, maxLogLineBytes)
	continues := false
	for {
		line, isCut, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return "", err
		}
		if !continues {
			recent = append(recent[max(0, len(recent)+1-keptLines):], string(line))
			if strings.Contains(recent[len(recent)-1], "##[error]") {
				atError = recent
			}
		}
		continues = isCut
	}
	if atError != nil {
		recent = atError
	}
	tail := ""
	for _, line := range slices.Backward(recent) {
		line = strings.TrimRight(logNoise.ReplaceAllString(strings.ToValidUTF8(line, ""), ""), " \r")
		if len(tail)+len(line) >= maxLogBytes {
			break
		}
		if line != "" {
			tail = line + "\n" + tail
		}
	}
	return strings.TrimSuffix(tail, "\n"), nil
}
