package tool_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/loop/loop/runner/tool"
)

// source returns one that has the tools, and notes each time that it is asked.
func source(capability string, asked *[]string, tools ...tool.Tool) tool.Source {
	return tool.Source{Capability: capability, Discover: func(context.Context) ([]tool.Tool, error) {
		*asked = append(*asked, capability)
		return tools, nil
	}}
}

func TestOnlyTheSourcesThatGrantsReachAreAsked(t *testing.T) {
	for granted, want := range map[string]struct {
		asked []string
		tools string
	}{
		"db":      {[]string{"db/a", "db/ab"}, "db/a_x db/a_y db/ab_x db/ping"},
		"db/a":    {[]string{"db/a"}, "db/a_x db/a_y"},
		"db/ab_x": {[]string{"db/ab"}, "db/ab_x"},
		"db/ping": {nil, "db/ping"},
	} {
		var asked []string
		p := packOf(echo("db/ping"))
		p.Sources = []tool.Source{source("db/a", &asked, echo("db/a_y"), echo("db/a_x")), source("db/ab", &asked, echo("db/ab_x"))}
		r := load(t, p)
		wantError(t, r.Check(tool.Grants{granted, "db/b"}), `"db/b" to grant; use one of db/a, db/ab, db/ping`)
		if len(asked) > 0 {
			t.Errorf("asked %v before any grant", asked)
		}
		grant(t, r, granted)
		if got := ids(grant(t, r, granted).Tools()); got != want.tools || !slices.Equal(asked, want.asked) {
			t.Errorf("%s: got %s, having asked %v", granted, got, asked)
		}
	}
}

func TestADiscoveredToolThatIsRefusedSpoilsNoOther(t *testing.T) {
	p := packOf(echo("db/a_own"))
	p.Sources = []tool.Source{source("db/a", new([]string),
		echo("db/a_good"), echo("db/a_bad", taking(`{"type": "string"}`)), echo("db/a_own"), echo("db/b_stray"))}
	r := load(t, p)
	set := grant(t, r, "db")
	if got := ids(set.Tools()); got != "db/a_good db/a_own" {
		t.Errorf("got %s", got)
	}
	for _, want := range []string{"the schema of db/a_bad", "two tools db/a_own", "db/b_stray must begin with db/a_"} {
		wantError(t, errors.Join(set.Only(func(tool.Tool) bool { return true }).Refused()...), want)
	}
	if got := grant(t, r, "db/a_good").Refused(); len(got) > 0 {
		t.Errorf("told of tools that are not granted: %v", got)
	}
	for granted, want := range map[string]string{"db/a_bad": "the schema of db/a_bad", "db/a_god": "use one of db/a, db/a_good"} {
		_, err := r.Grant(t.Context(), tool.Grants{granted})
		wantError(t, err, want)
	}
}

func TestASourceIsCheckedOnLoading(t *testing.T) {
	named := func(capability string) tool.Source { return source(capability, nil) }
	for _, sources := range [][]tool.Source{{named("db/a_b")}, {named("fs/a")}, {named("db")}, {{Capability: "db/a"}}, {named("db/a"), named("db/a")}} {
		wantError(t, new(tool.Registry).Load(tool.Pack{ID: "db", Sources: sources}), "a source of db")
	}
}

func TestDiscoveryIsRepeatedUntilItWorksAndNoLonger(t *testing.T) {
	asked := 0
	r := load(t, tool.Pack{ID: "db", Discover: func(context.Context) ([]tool.Tool, error) {
		asked++
		if asked == 1 {
			return nil, errors.New("not yet")
		}
		return []tool.Tool{echo("db/x", needing("db/read"))}, nil
	}})
	_, err := r.Grant(t.Context(), tool.Grants{"db"})
	wantError(t, err, "db: not yet")
	var granting sync.WaitGroup
	for range 8 {
		granting.Go(func() {
			if set, err := r.Grant(t.Context(), tool.Grants{"db/read"}); ids(set.Tools()) != "db/x" {
				t.Errorf("got %v, %v", set, err)
			}
		})
	}
	granting.Wait()
	if asked != 2 {
		t.Errorf("asked %d times", asked)
	}
}

func TestTheWaitForAnothersDiscoveryCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := load(t, tool.Pack{ID: "db", Discover: func(ctx context.Context) ([]tool.Tool, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}})
		go func() { _, _ = r.Grant(t.Context(), tool.Grants{"db"}) }()
		synctest.Wait()
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := r.Grant(ctx, tool.Grants{"db"}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}
