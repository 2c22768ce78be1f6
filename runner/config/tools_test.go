package config

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestToolsAndPricesGoOverEarlierOnesByName(t *testing.T) {
	var got Config
	for _, src := range []string{
		"prices: {a: {input: 1, output: 2}, b: {input: 9, output: 9}}\ntools: {mcp: {db: {command: [db], env: DB_KEY}}, web: {hosts: example.com}}\n",
		"grants: []\nprices: {b: {input: $3, output: 15, cache_read: 0.3}}\ntools:\n  process: {allow: [], profiles: {lint: make lint}}\n" +
			"  mcp: {far: {url: 'https://example.com', headers: {Authorization: TOKEN}, timeout: 2m}}\n",
	} {
		must(t, got.read("loop.yaml", []byte(src)))
	}
	want := Config{Grants: []string{}, Prices: map[string]Price{"a": {1, 2, 0, 0}, "b": {3, 15, 0.3, 0}}, Tools: Tools{
		Process: Process{Allow: []string{}, Profiles: map[string][]string{"lint": {"make lint"}}},
		Web:     Web{Hosts: []string{"example.com"}},
		MCP: map[string]MCPServer{
			"db":  {Command: []string{"db"}, Env: []string{"DB_KEY"}},
			"far": {URL: "https://example.com", Headers: map[string]string{"Authorization": "TOKEN"}, Timeout: 2 * time.Minute},
		},
	}}
	if !reflect.DeepEqual(got, want) || len(got.Keys()) != 2 {
		t.Errorf("got %+v with the keys %q", got, got.Keys())
	}
}

func TestFaultsInToolsQuoteNoSecret(t *testing.T) {
	for src, want := range map[string]string{
		"tools: {mcp: {a: }}":                                        "exactly one of command and url",
		"tools: {mcp: {a_b: {command: [x]}}}":                        "letters, digits and dashes",
		"tools: {mcp: {a: {url: 'ann:secret@host'}}}":                "begins with http",
		"tools: {mcp: {a: {url: 'http://h', headers: {K: secret}}}}": "never their values",
		"tools: {mcp: {a: {url: 'http://h', headers: {K: }}}}":       "one variable",
		"tools: {mcp: {a: {command: [x], headers: {K: V}}}}":         "headers with a url",
		"mcp: {}":                               `belongs under "tools"`,
		"prices: {m: {input: -1, output: NaN}}": "US dollars",
		"prices: {m: }":                         "both input and output",
		"agents: {a: {provider: openai, base_url: 'localhost:8080'}}": "begins with http",
	} {
		if err := new(Config).read("loop.yaml", []byte(src)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", src, err)
		}
	}
}
