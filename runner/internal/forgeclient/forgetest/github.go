package forgetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// FineGrained is another token of the author's on the stand-in, which may not read check runs.
const FineGrained = "stand-in-token-1-of-author"

// github stands in for an Enterprise Server, as its REST reference and go-github's types describe one.
type github struct {
	Site
	mu        sync.Mutex
	lastID    int64
	issues    []*issue // These include pull requests, in the order of their numbers.
	statuses  map[string][]object
	runs      map[string][]object
	workflows map[string][]object
	outputs   map[string]output // The keys are the ids of check runs.
	logHost   string
}

// A request has the fields of every body that the stand-in takes.
type request struct {
	*http.Request `json:"-"`
	login         string

	Title, Body, State      *string
	Head, Base, Event, SHA  string
	Context, Description    string
	Name, Conclusion, Query string
	CommitID                string `json:"commit_id"`
	HeadSHA                 string `json:"head_sha"`
	TargetURL               string `json:"target_url"`
	MergeMethod             string `json:"merge_method"`
	Workflow                int
	Output                  object
	Annotations             []object
	Log                     *string
	Comments                []note
	Variables               struct {
		Number        int
		After, Thread string
	}
}

type answer struct {
	status   int
	body     any
	next     int // This is the number of the next page, if any.
	location string
}

func ok(body any) answer { return answer{status: http.StatusOK, body: body} }

func refuse(status int, message string) answer {
	return answer{status: status, body: object{"message": message}}
}

func invalid(message string) answer {
	body := object{"message": "Validation Failed", "errors": []object{{"code": "custom", "message": message}}}
	return answer{status: http.StatusUnprocessableEntity, body: body}
}

// GitHub starts a stand-in, whose repository is a bare one under dir.
func GitHub(dir string) (_ Site, stop func(), err error) {
	g := &github{statuses: map[string][]object{}, runs: map[string][]object{}, workflows: map[string][]object{}, outputs: map[string]output{}}
	g.Site = Site{Kind: "github", Name: "calc", Remote: filepath.Join(dir, Owner, "calc.git"), Tokens: map[string]string{}, Resolve: g.resolve}
	for _, account := range []string{Author, Reviewer, Stranger} {
		g.Tokens[account] = "stand-in-token-0-of-" + account
	}
	err = os.MkdirAll(g.Remote, 0o700)
	if err == nil {
		_, err = git(g.Remote, "init", "--quiet", "--bare", "--initial-branch=main")
	}
	if err != nil {
		return Site{}, nil, err
	}
	const repo = " /api/v3/repos/" + Owner + "/calc"
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(request) answer{
		"GET /api/v3/user":  g.user,
		"POST /api/graphql": g.graphQL,

		"GET" + repo: g.repository,
		"GET" + repo + "/git/ref/heads/{branch...}":        g.branch,
		"GET" + repo + "/collaborators/{login}/permission": g.permission,
		"POST" + repo + "/statuses/{commit}":               g.addStatus,
		"POST" + repo + "/check-runs":                      g.addRun,
		"GET" + repo + "/commits/{commit}/status":          within("statuses", g.statuses),
		"GET" + repo + "/commits/{commit}/check-runs":      g.listRuns,
		"GET" + repo + "/actions/runs":                     within("workflow_runs", g.workflows),
		"GET" + repo + "/check-runs/{id}/annotations":      g.listAnnotations,
		"GET" + repo + "/actions/jobs/{id}/logs":           g.redirectToLog,
		"GET" + repo + "/issues":                           g.listIssues,
		"POST" + repo + "/issues":                          g.addIssue,
		"GET" + repo + "/issues/{number}":                  g.on(false, g.showIssue),
		"PATCH" + repo + "/issues/{number}":                g.on(false, g.edit),
		"GET" + repo + "/issues/{number}/comments":         g.on(false, func(r request, i *issue) answer { return paged(r, i.comments) }),
		"POST" + repo + "/issues/{number}/comments":        g.on(false, g.addComment),
		"GET" + repo + "/pulls":                            g.listPulls,
		"POST" + repo + "/pulls":                           g.addPull,
		"GET" + repo + "/pulls/{number}":                   g.on(true, g.showIssue),
		"PATCH" + repo + "/pulls/{number}":                 g.on(true, g.edit),
		"GET" + repo + "/pulls/{number}/reviews":           g.on(true, listReviews),
		"POST" + repo + "/pulls/{number}/reviews":          g.on(true, g.addReview),
		"PUT" + repo + "/pulls/{number}/merge":             g.on(true, g.merge),
	} {
		mux.Handle(pattern, g.serve(handle))
	}
	server := httptest.NewServer(mux)
	g.URL = server.URL
	g.API = server.URL + repo[1:]
	logs := httptest.NewServer(http.HandlerFunc(g.serveLog))
	g.logHost = logs.URL
	return g.Site, func() {
		server.Close()
		logs.Close()
	}, nil
}

func (g *github) serve(handle func(request) answer) http.HandlerFunc {
	return func(w http.ResponseWriter, incoming *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		var r request
		_ = json.NewDecoder(incoming.Body).Decode(&r) // A read has no body.
		r.Request = incoming
		given := r.Header.Get("Authorization")
		for account, token := range g.Tokens {
			if given == "Bearer "+token || given == "Bearer "+FineGrained && account == Author {
				r.login = account
			}
		}
		var a answer
		switch {
		case r.login == "" && (given != "" || r.Method != http.MethodGet):
			a = refuse(http.StatusUnauthorized, "Bad credentials")
		case r.Body != nil && len([]rune(*r.Body)) > 65536:
			a = invalid("body is too long (maximum is 65536 characters)")
		default:
			a = handle(r)
		}
		if a.next > 0 {
			w.Header().Set("Link", fmt.Sprintf(`<%s%s?page=%d>; rel="next"`, g.URL, r.URL.Path, a.next))
		}
		if a.location != "" {
			w.Header().Set("Location", a.location)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(a.status)
		_ = json.NewEncoder(w).Encode(a.body)
	}
}

func paged(r request, all []object) answer {
	page, _ := strconv.Atoi(cmp.Or(r.FormValue("page"), "1"))
	a := ok(append([]object{}, all[min(len(all), (page-1)*PageSize):min(len(all), page*PageSize)]...))
	if len(all) > page*PageSize {
		a.next = page + 1
	}
	return a
}

func (g *github) id() int64 {
	g.lastID++
	return 1<<32 + g.lastID // GitHub's ids are this large.
}

func (g *github) page(path string) string {
	return strings.Join([]string{g.URL, Owner, g.Name}, "/") + path
}

func (g *github) user(r request) answer {
	if r.login == "" {
		return refuse(http.StatusUnauthorized, "Requires authentication")
	}
	return ok(object{"login": r.login})
}

func (g *github) repository(request) answer {
	return ok(object{"id": 1, "full_name": Owner + "/" + g.Name, "html_url": g.page(""), "default_branch": "main"})
}

func (g *github) tip(branch string) string {
	commit, _ := git(g.Remote, "rev-parse", "--verify", "--quiet", "refs/heads/"+branch)
	return commit
}

func (g *github) branch(r request) answer {
	if commit := g.tip(r.PathValue("branch")); commit != "" {
		return ok(object{"object": object{"sha": commit}})
	}
	return refuse(http.StatusNotFound, "Not Found")
}

func (g *github) permission(r request) answer {
	switch r.PathValue("login") {
	case Author, Reviewer:
		return ok(object{"permission": "write"})
	case Stranger:
		return ok(object{"permission": "read"})
	}
	return refuse(http.StatusNotFound, "not a user")
}
