package harness

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// released is a transcript of format 1, which every later version must open.
const released = `{"admitted":{"id":"1","brief":"Know this.","text":"Do that.","model":"m","version":1,"key":"A"}}
{"answered":{"message":{"role":"assistant","calls":[{"id":"a","name":"t_change","arguments":"{\"text\":\"a\"}"},{"id":"b","name":"t_change","arguments":"{\"text\":\"b\"}"}]},"usage":{"input":90},"asked":300}}
{"called":{"index":0}}
{"called":{"index":0,"result":{"text":"did a"}}}
{"called":{"index":1}}
{"called":{"index":1,"result":{"text":"did b"}}}
{"compacted":{"drop":1,"digest":100,"clip":600}}
{"answered":{"message":{"role":"assistant","text":"Done."}}}
{"ended":{}}
`

func (f *fixture) store(text string) {
	must(f.t, os.WriteFile(filepath.Join(f.config.Dir, "transcript.jsonl"), []byte(text), 0o600))
}

func TestATurnGoesOnFromWhereverAWriteWasCutOff(t *testing.T) {
	f := newFixture(t, silent)
	for size := strings.Index(released, "\n") + 1; size <= len(released); size += 11 {
		f.calls = nil
		f.store(released[:size])
		f.reopen()
		same(t, "the last words", f.resume().Text, "Done.")
		f.reopen()
		whole := strings.Count(released[:size], "\n")
		if slices.Contains(f.calls, "a") != (whole == 2) || slices.Contains(f.calls, "b") != (whole >= 2 && whole <= 4) {
			t.Errorf("after %d lines it called %q", whole, f.calls)
		}
	}
}

func TestAnUnreadableTranscriptIsLeftAlone(t *testing.T) {
	for _, text := range []string{strings.Replace(released, `"version":1`, `"version":2`, 1), "\x00\n" + released, released + `{"ended":{}}` + "\n"} {
		c := Config{Dir: t.TempDir(), Provider: new(fixture)}
		(&fixture{t: t, config: c}).store(text)
		_, err := Open(c)
		if left, _ := os.ReadFile(filepath.Join(c.Dir, "transcript.jsonl")); !errors.Is(err, ErrUnreadable) || string(left) != text {
			t.Errorf("%.60q gave %v", text, err)
		}
	}
}

func TestOneHarnessHasAConversationAtATime(t *testing.T) {
	if _, err := Open(newFixture(t, silent).config); err == nil || !strings.Contains(err.Error(), "another harness") {
		t.Errorf("it gave %v", err)
	}
}

func FuzzReplay(f *testing.F) {
	f.Add(released)
	f.Add(released + strings.Replace(released, `"key":"A"`, `"key":"B","continuation":1`, 1))
	f.Add(strings.Replace(released, `{"called":{"index":1}}`, `{"ended":{"abandoned":true}}`, 1))
	f.Fuzz(func(t *testing.T, src string) {
		c, size, err := replay([]byte(src))
		if err != nil || !c.open {
			return
		}
		c, err = c.apply(entry{Ended: &ending{}})
		if err != nil || !wellFormed(c.messages) || size > int64(len(src)) {
			t.Fatalf("%v: %+v", err, c.messages)
		}
		f := capacity{room: 1000}
		if k, err := f.plan(c); err == nil {
			c.compact(k)
			if f.size(c.messages) > f.room || !wellFormed(c.messages) {
				t.Fatalf("%+v led to %+v", k, c.messages)
			}
		}
	})
}
