package forgetest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
)

// within lists what a commit has, under a key.
func within(key string, byCommit map[string][]object) func(request) answer {
	return func(r request) answer {
		a := paged(r, byCommit[cmp.Or(r.PathValue("commit"), r.FormValue("head_sha"))])
		a.body = object{key: a.body}
		return a
	}
}

func (g *github) addStatus(r request) answer {
	commit := r.PathValue("commit")
	others := slices.DeleteFunc(g.statuses[commit], func(s object) bool { return s["context"] == r.Context })
	g.statuses[commit] = append(others, object{"context": r.Context, "state": r.State, "description": r.Description, "target_url": r.TargetURL})
	return ok(object{})
}

// addRun gives each run a suite of its own. One that names a workflow is from Actions, which has no such request.
func (g *github) addRun(r request) answer {
	id := g.id()
	app := object{"id": 1, "slug": "checker"}
	if r.Workflow != 0 {
		app = object{"id": 2, "slug": "github-actions"}
		g.workflows[r.HeadSHA] = append(g.workflows[r.HeadSHA], object{"check_suite_id": id, "workflow_id": r.Workflow, "event": r.Event})
	}
	g.outputs[strconv.FormatInt(id, 10)] = output{r.Annotations, r.Log}
	summary := object{"title": nil, "summary": nil, "annotations_count": len(r.Annotations)}
	maps.Copy(summary, r.Output)
	g.runs[r.HeadSHA] = slices.Insert(g.runs[r.HeadSHA], 0, object{
		"id": id, "app": app, "check_suite": object{"id": id}, "name": r.Name, "conclusion": r.Conclusion, "output": summary, "html_url": g.page("/runs/1"),
	})
	return ok(object{})
}

func (g *github) listRuns(r request) answer {
	if r.Header.Get("Authorization") == "Bearer "+FineGrained {
		return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
	}
	return within("check_runs", g.runs)(r)
}
