package forgetest

import (
	"io"
	"net/http"
)

// An output is what a check run has beside its summary. The stand-in is given it with the run.
type output struct {
	annotations []object
	log         *string // The log is nil once it has expired.
}

func (g *github) listAnnotations(r request) answer {
	out, found := g.outputs[r.PathValue("id")]
	if !found {
		return refuse(http.StatusNotFound, "Not Found")
	}
	return paged(r, out.annotations)
}

const logSignature = "signed-for-a-minute"

// redirectToLog sends a client to another host, as GitHub does.
func (g *github) redirectToLog(r request) answer {
	out, found := g.outputs[r.PathValue("id")]
	switch {
	case r.login == "":
		return refuse(http.StatusForbidden, "Must have admin rights to Repository.")
	case !found:
		return refuse(http.StatusNotFound, "Not Found")
	case out.log == nil:
		return refuse(http.StatusGone, "Server Error")
	}
	return answer{status: http.StatusFound, location: g.logHost + "/" + r.PathValue("id") + "?sig=" + logSignature}
}

// serveLog is that other host. It goes by the address's signature, and refuses a request that has credentials too.
func (g *github) serveLog(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	log := g.outputs[r.URL.Path[1:]].log
	if log == nil || r.Header.Get("Authorization") != "" || r.FormValue("sig") != logSignature {
		http.Error(w, "Server failed to authenticate the request.", http.StatusForbidden)
		return
	}
	_, _ = io.WriteString(w, *log)
}
