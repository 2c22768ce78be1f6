package prompt_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/tool"
)

func TestAScriptReachesNothingOutside(t *testing.T) {
	each(t, map[string]string{
		`local names = {} for name in pairs(_G) do names[#names + 1] = name end table.sort(names) print(unpack(names))`: "_G _VERSION assert error getmetatable ipairs json math next pairs pcall " +
			"print rawequal rawget rawset select setmetatable string table task tonumber tools tostring type unpack xpcall",
		`print(string.dump, ('').dump)`: "nil nil",
	}, prints)
}

func TestAnErrorNamesTheLineOfTheMarkdown(t *testing.T) {
	const file = "```lua\nlocal function fail()\n  error('shared')\nend\n```\n\n## green\n\nProse.\n\n```lua\n\n"
	for lua, part := range map[string]string{
		"fail()": "p.md:3: shared", "io.open('x')": "p.md:13: attempt to index", "\ntools.offer()": "p.md:14: tools.offer", "error('bare', 0)": "p.md:11: bare",
		"local function f() return 1 + f() end f()": "p.md:13: stack overflow",
	} {
		err := startFile(t, file+lua+"\n"+fence).err
		if _, own := errors.AsType[prompt.Failure](err); !own {
			t.Errorf("%s: %v is no Failure", lua, err)
		}
		wantError(t, err, part)
	}
}

func TestARunawayScriptIsEnded(t *testing.T) {
	hasty := func(o *prompt.Options) { o.Time = 200 * time.Millisecond }
	small := func(o *prompt.Options) { o.Memory, o.Time = 16<<20, time.Hour }
	for _, c := range []struct {
		lua, part string
		limit     func(*prompt.Options)
	}{
		{`while true do end`, "ran for more than 200ms", hasty},
		{`while true do pcall(function() while true do end end) end`, "ran for more than 200ms", hasty},
		{`string.find(('a'):rep(200), ('a*'):rep(30) .. 'b')`, "ran for more than 200ms", hasty},
		{`while true do pcall(tools.offer, 'fs') end`, "ran for more than 200ms", hasty},
		{`while true do pcall(tools.call, 'fs/read') end`, "made more than 1000 calls", small},
		{`local s = 'x' while true do s = s .. s end`, "took more than 16 MB of memory", small},
		{`local t = {} while true do t[#t + 1] = {} end`, "took more than 16 MB of memory", small},
		{`local s = ('x'):rep(2^26) while true do end`, "took more than 16 MB of memory", small},
	} {
		t.Run(c.lua, func(t *testing.T) {
			t.Parallel()
			failure, _ := errors.AsType[prompt.Failure](start(t, c.lua, c.limit).err)
			wantError(t, failure, "p.md:5: the script "+c.part)
		})
	}
}

func TestARunawayAdhocToolEndsItsScript(t *testing.T) {
	u := start(t, `tools.offer('fs') `+offering(`local t = {} while a.text do t[#t + 1] = {} end`), func(o *prompt.Options) { o.Memory = 16 << 20 })
	want(t, u.call("it", `{"text": ""}`).Code, tool.Unknown)
	failure, _ := errors.AsType[prompt.Failure](u.Err())
	wantError(t, failure, "p.md:5: the script took more than 16 MB")
	want(t, u.call("it", "").Code, tool.Unknown)
	want(t, u.call("fs_read", "").Code, "")
}

func TestAnInterruptionIsNoFailureOfTheScript(t *testing.T) {
	u := start(t, offering(`return tools.call('fs/read', {text = 'wait'})`))
	ctx, cancel := context.WithCancel(t.Context())
	r := u.tools().Call(ctx, "it", tool.Call{OnInner: func(tool.Tool, json.RawMessage) func(tool.Result) {
		cancel()
		return func(tool.Result) {}
	}})
	if _, own := errors.AsType[prompt.Failure](u.Err()); own || r.Code == "" {
		t.Errorf("the result is %v, and the error %v", r, u.Err())
	}
}
