package features

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/cucumber/godog"
)

// A provider stands in for the API of the built-in agent's model. It gives each answer of a script
// once, so that a request which is made twice shows. It keeps request N as ../request-N.
//
// An answer is a line: a tool's name and its arguments; "stop"; "stall"; or an HTTP status, and any seconds to wait.
type provider struct {
	*world
	mu       sync.Mutex
	answers  []string
	requests int
}

var speakers = map[string]func(io.Writer, use, string){"messages": answerMessages, "responses": answerResponses, "completions": answerChat}

func (w *world) providerSteps(s *godog.ScenarioContext) {
	p := &provider{world: w}
	s.Step(`^the built-in agent, with a stand-in for (\S+)$`, p.listen)
	s.Step(`^the model answers:$`, func(script *godog.DocString) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.answers = append(p.answers, strings.Split(script.Content, "\n")...)
	})
	s.Step("^request (\\d+) (has|lacks) `(.*)`$", func(n, verb, text string) error {
		if request := w.read("../request-" + n); request == "" || strings.Contains(request, text) != (verb == "has") {
			return fmt.Errorf("it is %q, after: %s", request, w.last)
		}
		return nil
	})
	s.Step(`^the model was asked (\d+) times$`, func(want int) error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.requests != want {
			return fmt.Errorf("it was asked %d times, after: %s", p.requests, w.last)
		}
		return nil
	})
}

func (p *provider) listen(name string) error {
	server := httptest.NewServer(p)
	p.cleanups = append(p.cleanups, server.Close)
	p.env = append(p.env, "STAND_IN_API_KEY=sk-stand-in-0123456789", "STAND_IN_URL="+server.URL)
	return p.write("../config/loop/config.yaml", fmt.Sprintf(
		"agent: own\nattempts: 2\ntest: {suite: 'true', setup: []}\nagents:\n  own: {provider: %s, base_url: %q, model: small, keys: [STAND_IN_API_KEY]}\n", name, server.URL))
}

func (p *provider) next(r *http.Request) (answer, id string, err error) {
	body, err := io.ReadAll(r.Body)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.requests++; p.requests > len(p.answers) {
		return "", "", errors.New("the script has no more answers")
	}
	id = strconv.Itoa(p.requests)
	key := r.Header.Get("Authorization") + r.Header.Get("X-Api-Key")
	return p.answers[p.requests-1], id, errors.Join(err, p.write("../request-"+id, string(body)), p.write("../key", key))
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, id, err := p.next(r)
	var u use
	word, rest, _ := strings.Cut(answer, " ")
	if strings.HasPrefix(rest, "{") {
		u.tool = word
		err = errors.Join(err, json.Unmarshal([]byte(rest), &u.input))
	}
	switch status, _ := strconv.Atoi(word); {
	case err != nil:
		http.Error(w, encode(object{"error": object{"message": err.Error()}}), http.StatusUnauthorized) // which ends a run at once
	case status != 0:
		w.Header().Set("Retry-After", rest)
		http.Error(w, encode(object{"error": object{"message": "not today"}}), status)
	case word == "stall":
		_ = p.write("../stalled", id)
		<-r.Context().Done()
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		speakers[path.Base(r.URL.Path)](w, u, id)
	}
}
