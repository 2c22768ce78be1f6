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
)

// A provider stands in for the API of the built-in agent's model. It gives each answer of a script
// once, so that a request which is made twice shows. It keeps request N as ../request-N.
//
// The review of a task is outside the script: it approves through its tool, and is not counted.
//
// An answer is a line: a tool's name and its arguments; "stop"; "stall"; or an HTTP status, and any seconds to wait.
type provider struct {
	*world
	mu       sync.Mutex
	answers  []string
	requests int
}

// answerWriters has each API's form of an answer, by the last part of its path.
var answerWriters = map[string]func(io.Writer, use, string){
	"messages": answerMessages, "responses": answerResponses, "completions": answerChat,
}

func providerSteps(v vocabulary, w *world) {
	p := &provider{world: w}
	v.step(`the built-in agent, with a stand-in for {word}`, p.listen)
	v.step(`the model answers:`, func(script string) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.answers = append(p.answers, strings.Split(script, "\n")...)
	})
	v.step(`the model was asked {n} times`, func(want int) error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.requests != want {
			return fmt.Errorf("it was asked %d times, after: %s", p.requests, w.last)
		}
		return nil
	})
	v.step(`the model was sent its key`, func() error { return contains(w.read("../key"), standInKey) })
}

const standInKey = "sk-stand-in-0123456789"

func (p *provider) listen(name string) error {
	server := httptest.NewServer(p)
	p.cleanups = append(p.cleanups, server.Close)
	p.env = append(p.env, "STAND_IN_API_KEY="+standInKey, "STAND_IN_URL="+server.URL)
	agent := fmt.Sprintf("{provider: %s, base_url: %q, model: small, keys: [STAND_IN_API_KEY]}", name, server.URL)
	return p.write(userSettings, "agent: own\nattempts: 2\ntest: {suite: 'true', setup: []}\nagents:\n  own: "+agent+"\n")
}

// next records a request, and returns its number and the script's answer to it.
func (p *provider) next(r *http.Request) (id, answer string, err error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return "", "", err
	}
	if _, turn, isReview := strings.Cut(string(body), "# Now: review the task"); isReview {
		if strings.Contains(turn, "The verdict is recorded") {
			return "reviewed", "stop", nil
		}
		return "review", `review_verdict {"approve": true}`, p.write("../request-of-review", string(body))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests++
	if p.requests > len(p.answers) {
		return "", "", errors.New("the script has no more answers")
	}
	id = strconv.Itoa(p.requests)
	key := r.Header.Get("Authorization") + r.Header.Get("X-Api-Key")
	return id, p.answers[p.requests-1], errors.Join(p.write("../request-"+id, string(body)), p.write("../key", key))
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id, answer, err := p.next(r)
	var u use
	word, rest, _ := strings.Cut(answer, " ")
	if strings.HasPrefix(rest, "{") {
		u.tool = word
		err = errors.Join(err, json.Unmarshal([]byte(rest), &u.input))
	}
	switch status, _ := strconv.Atoi(word); {
	case err != nil:
		// A refused key ends a run at once.
		http.Error(w, encode(object{"error": object{"message": err.Error()}}), http.StatusUnauthorized)
	case status != 0:
		w.Header().Set("Retry-After", rest)
		http.Error(w, encode(object{"error": object{"message": "not today"}}), status)
	case word == "stall":
		_ = p.write("../stalled", id)
		<-r.Context().Done()
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		answerWriters[path.Base(r.URL.Path)](w, u, id)
	}
}
