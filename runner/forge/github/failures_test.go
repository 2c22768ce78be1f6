package github

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/forgeclient/forgetest"
)

func TestAFailedRunSaysWhy(t *testing.T) {
	site, stop, err := forgetest.GitHub(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	const at = "2026-01-02T03:04:05.1234567Z "
	log := "\ufeff" + at + "##[group]Run go test\r\n" + at + "##[endgroup]\r\n" + at + "\x1b[31m--- FAIL: TestA\x1b[0m\r\n" +
		at + "##[error]Process completed with exit code 1.\r\n" + strings.Repeat(at+"Post job cleanup.\r\n", 500)
	annotations := []map[string]any{
		{"annotation_level": "warning", "path": ".github", "message": "Node 16 is deprecated"},
		{"annotation_level": "failure", "path": ".github", "start_line": 9, "message": "Process completed with exit code 1."},
		{"annotation_level": "failure", "path": "a.go", "start_line": 3, "title": "vet", "message": "unused"},
	}
	const notes = "a.go:3: vet: unused\nProcess completed with exit code 1."
	api := New(forge.Address{URL: site.URL, Owner: forgetest.Owner, Name: site.Name}, site.Tokens[forgetest.Author])
	for commit, c := range map[string]struct {
		run  map[string]any
		want string
	}{
		"job": {
			map[string]any{"conclusion": "failure", "workflow": 1, "log": log, "annotations": annotations},
			notes + "\n\nThe end of its log:\nRun go test\n--- FAIL: TestA\n##[error]Process completed with exit code 1.",
		},
		"app":     {map[string]any{"conclusion": "failure", "output": map[string]any{"title": "2 faults"}, "annotations": annotations}, "2 faults\n" + notes},
		"passed":  {map[string]any{"conclusion": "success", "workflow": 1, "log": log, "annotations": annotations}, ""},
		"expired": {map[string]any{"conclusion": "failure", "workflow": 1, "annotations": annotations}, notes + "\n\nIts log cannot be read"},
	} {
		c.run["head_sha"] = commit
		c.run["name"] = "test"
		if err := site.Send(forgetest.Reviewer, http.MethodPost, "/check-runs", c.run); err != nil {
			t.Fatal(err)
		}
		checks, err := api.Checks(t.Context(), commit)
		if err != nil || len(checks) != 1 {
			t.Fatalf("%s: got %v, %v", commit, checks, err)
		}
		if got, _, _ := strings.Cut(checks[0].Summary, ": 127.0.0.1"); got != c.want {
			t.Errorf("%s: got %q", commit, checks[0].Summary)
		}
	}
}

func TestALogsHostGetsNoTokenAndItsAddressIsNotShown(t *testing.T) {
	asked := make(chan http.Header, 10)
	logs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Header
		http.Redirect(w, r, "/elsewhere", http.StatusFound)
	}))
	t.Cleanup(logs.Close)
	server := httptest.NewServer(http.RedirectHandler(logs.URL+"/log?sig=secret", http.StatusFound))
	t.Cleanup(server.Close)
	_, err := New(forge.Address{URL: server.URL, Owner: "team", Name: "calc"}, "token").(api).jobLog(t.Context(), 1)
	if err == nil || strings.Contains(err.Error(), "secret") || len(asked) != 1 {
		t.Fatalf("%d requests, %v", len(asked), err)
	}
	if header := <-asked; strings.Contains(fmt.Sprint(header), "token") {
		t.Errorf("got %v", header)
	}
}

func TestALogsTailIsBounded(t *testing.T) {
	tail, err := logTail(strings.NewReader(strings.Repeat("a line\n", 100_000) + strings.Repeat("é", 100_000) + "\nlast"))
	if len(tail) > maxLogBytes || !strings.HasPrefix(tail, "a line\n") || !strings.HasSuffix(tail, "éé\nlast") || err != nil {
		t.Errorf("got %q, %v", tail, err)
	}
}
