package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

// An issue of the stand-in is a pull request if it has a head.
type issue struct {
	number                     int
	title, body, state, author string
	head, base                 string
	ended                      string // The pull request was closed or merged at this commit.
	merged                     bool
	comments, reviews          []object
	threads                    []*thread
}

func (g *github) on(pull bool, handle func(request, *issue) answer) func(request) answer {
	return func(r request) answer {
		n, _ := strconv.Atoi(r.PathValue("number"))
		exists := n > 0 && n <= len(g.issues)
		if exists && (!pull || g.issues[n-1].head != "") {
			return handle(r, g.issues[n-1])
		}
		return refuse(http.StatusNotFound, "Not Found")
	}
}

func (g *github) head(i *issue) string { return cmp.Or(i.ended, g.tip(i.head)) }

func (g *github) view(i *issue) object {
	o := object{
		"number": i.number, "title": i.title, "body": i.body, "state": i.state,
		"user": object{"login": i.author}, "html_url": g.page(fmt.Sprint("/issues/", i.number)),
	}
	if i.head != "" {
		o["html_url"] = g.page(fmt.Sprint("/pull/", i.number))
		o["pull_request"] = object{}
		o["head"] = object{"ref": i.head, "sha": g.head(i), "repo": object{"id": 1}}
		o["base"] = object{"ref": i.base, "repo": object{"id": 1}}
	}
	if i.merged {
		o["merged_at"] = "2026-01-02T03:04:05Z"
	}
	return o
}

func (g *github) showIssue(_ request, i *issue) answer { return ok(g.view(i)) }

func (g *github) list(r request, wanted func(*issue) bool) answer {
	var found []object
	for _, i := range slices.Backward(g.issues) {
		if state := cmp.Or(r.FormValue("state"), "open"); (state == "all" || state == i.state) && wanted(i) {
			found = append(found, g.view(i))
		}
	}
	return paged(r, found)
}

func (g *github) listIssues(r request) answer {
	return g.list(r, func(i *issue) bool { return cmp.Or(r.FormValue("creator"), i.author) == i.author })
}

func (g *github) listPulls(r request) answer {
	return g.list(r, func(i *issue) bool {
		return i.head != "" && slices.Contains([]string{"", Owner + ":" + i.head}, r.FormValue("head"))
	})
}

func (g *github) addIssue(r request) answer {
	if r.Title == nil {
		return invalid("title is missing")
	}
	i := &issue{number: len(g.issues) + 1, state: "open", author: r.login, head: r.Head, base: r.Base}
	g.issues = append(g.issues, i)
	return g.edit(r, i)
}

func (g *github) addPull(r request) answer {
	if g.tip(r.Head) == "" || g.tip(r.Base) == "" {
		return invalid("head or base is invalid")
	}
	if slices.ContainsFunc(g.issues, func(i *issue) bool { return i.state == "open" && i.head == r.Head && i.base == r.Base }) {
		return invalid("A pull request already exists for " + Owner + ":" + r.Head + ".")
	}
	return g.addIssue(r)
}

func (g *github) edit(r request, i *issue) answer {
	if r.login == Stranger && i.author != Stranger {
		return refuse(http.StatusForbidden, "Must have push access")
	}
	i.title = *cmp.Or(r.Title, &i.title)
	i.body = *cmp.Or(r.Body, &i.body)
	i.state = *cmp.Or(r.State, &i.state)
	i.ended = g.head(i)
	if i.state == "open" {
		i.ended = ""
	}
	return ok(g.view(i))
}

func (g *github) addComment(r request, i *issue) answer {
	id := g.id()
	c := object{"id": id, "user": object{"login": r.login}, "body": r.Body, "html_url": g.page(fmt.Sprint("/issues/", i.number, "#issuecomment-", id))}
	i.comments = append(i.comments, c)
	return ok(c)
}

// merge squashes, or else makes a merge commit.
func (g *github) merge(r request, i *issue) answer {
	head := g.tip(i.head)
	base := g.tip(i.base)
	tree, conflict := git(g.Remote, "merge-tree", "--write-tree", base, head)
	switch {
	case r.login == Stranger:
		return refuse(http.StatusForbidden, "Must have push access")
	case i.state != "open" || conflict != nil:
		return refuse(http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	case r.SHA != "" && r.SHA != head:
		return refuse(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	}
	args := []string{"commit-tree", tree, "-m", "Merge " + i.head, "-p", base}
	if r.MergeMethod != "squash" {
		args = append(args, "-p", head)
	}
	commit, err := git(g.Remote, args...)
	if err == nil {
		_, err = git(g.Remote, "update-ref", "refs/heads/"+i.base, commit, base)
	}
	if err != nil {
		return refuse(http.StatusInternalServerError, err.Error())
	}
	i.state = "closed"
	i.ended = head
	i.merged = true
	return ok(object{"merged": true, "sha": commit})
}
