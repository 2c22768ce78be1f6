package forgetest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

type note struct {
	Path, Body string
	Line       int
}

type thread struct {
	note
	id       string // A thread has the id of its first comment.
	resolved bool
	comments []object
}

// addReview takes a note on a line that has an open thread for a reply, which GitHub has another request for.
func (g *github) addReview(r request, i *issue) answer {
	state := map[string]string{"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED", "": "PENDING"}[r.Event]
	switch {
	case state == "":
		return invalid("event is invalid")
	case r.login == i.author && state != "COMMENTED" && state != "PENDING":
		return invalid("Can not approve your own pull request")
	case slices.ContainsFunc(i.reviews, func(o object) bool { return o["state"] == "PENDING" && isBy(o, r.login) }):
		return invalid("User can only have one pending review per pull request")
	}
	changed, _ := git(g.Remote, "diff", "--name-only", "-z", g.tip(i.base)+"..."+g.head(i))
	if slices.ContainsFunc(r.Comments, func(n note) bool { return !slices.Contains(strings.Split(changed, "\x00"), n.Path) }) {
		return invalid("Path could not be resolved")
	}
	for _, n := range r.Comments {
		id := fmt.Sprint(g.id())
		at := slices.IndexFunc(i.threads, func(t *thread) bool { return t.Path == n.Path && t.Line == n.Line && !t.resolved })
		if at < 0 {
			at = len(i.threads)
			i.threads = append(i.threads, &thread{note: n, id: id})
		}
		i.threads[at].comments = append(i.threads[at].comments, object{
			"fullDatabaseId": id, "body": n.Body, "url": g.page(fmt.Sprint("/pull/", i.number, "#discussion_r", id)),
			"state": map[bool]string{true: "PENDING", false: "SUBMITTED"}[state == "PENDING"], "author": object{"__typename": "User", "login": r.login},
			"pullRequestReview": object{"state": state},
		})
	}
	review := object{
		"id": g.id(), "user": object{"login": r.login}, "body": r.Body, "state": state,
		"commit_id": cmp.Or(r.CommitID, g.tip(i.head)), "html_url": g.page(fmt.Sprint("/pull/", i.number)),
	}
	i.reviews = append(i.reviews, review)
	return ok(review)
}

func isBy(review object, login string) bool {
	user, _ := review["user"].(object)
	return user["login"] == login
}

// listReviews shows a draft only to its author.
func listReviews(r request, i *issue) answer {
	return paged(r, slices.DeleteFunc(slices.Clone(i.reviews), func(o object) bool { return o["state"] == "PENDING" && !isBy(o, r.login) }))
}

func (g *github) thread(id string) *thread {
	for _, i := range g.issues {
		if at := slices.IndexFunc(i.threads, func(t *thread) bool { return t.id == id }); at >= 0 {
			return i.threads[at]
		}
	}
	return nil
}

func (g *github) resolve(comment int64) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	t := g.thread(fmt.Sprint(comment))
	if t == nil {
		return fmt.Errorf("comment %d begins no thread", comment)
	}
	t.resolved = true
	return nil
}
