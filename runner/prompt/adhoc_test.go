package prompt_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/loop/loop/runner/tool"
)

// offering returns Lua that offers the adhoc tool "it", whose function has the argument a.
func offering(body string) string {
	return `tools.offer(tools.adhoc({name = 'it', description = 'd', parameters = {text = 'string?'}}, function(a) ` + body + ` end))`
}

func TestAnAdhocToolHasAnIDAndKeepsItsName(t *testing.T) {
	const shout = `local shout = tools.adhoc({name = 'Shout', description = 'Say it loudly', parameters = {text = 'string'}}, function(a) return a.text:upper() end) `
	u := start(t, shout+`tools.offer(shout) print(shout.id, shout.pack, shout == tools.get('adhoc/shout'), tools.packs.get('adhoc').tools[1].id)`)
	prints(t, u, "adhoc/shout adhoc true adhoc/shout")
	want(t, u.shown(), "Shout")
	want(t, u.call("Shout", `{"text": "hi"}`), tool.Result{Text: "HI"})
	for _, arguments := range []string{`{}`, `{"text": 1}`, `{"text": "", "more": 1}`} {
		want(t, u.call("Shout", arguments).Code, tool.Invalid)
	}
	each(t, map[string]string{
		shout:                                "",
		shout + `tools.offer('adhoc/shout')`: "Shout",
		`tools.offer('adhoc') ` + shout:      "Shout",
		shout + `tools.offer({'git', shout, 'fs/read'})`: "git_log Shout fs_read",
	}, shows)
}

func TestAdhocParameters(t *testing.T) {
	const closed = `"additionalProperties":false}`
	catalog, _ := start(t, `tools.offer('web')`).tools().Find("web/search")
	for parameters, schema := range map[string]string{
		`nil`: `{"type":"object","properties":{},` + closed,
		`{type = 'string', n = 'integer?', all = 'array'}`:               `{"type":"object","properties":{"all":{"type":"array","items":true},"n":{"type":"integer"},"type":{"type":"string"}},"required":["all","type"],` + closed,
		`{type = 'object', properties = {n = {enum = {1, json.null}}}}`:  `{"type":"object","properties":{"n":{"enum":[1,null]}},` + closed,
		`{type = 'object', required = {}, properties = {required = {}}}`: `{"type":"object","properties":{"required":true},` + closed,
		`tools.get('web/search').parameters`:                             string(catalog.Schema),
	} {
		it, _ := start(t, `tools.offer(tools.adhoc({name = 'it', description = 'd', parameters = `+parameters+`}, print))`).tools().Find("it")
		want(t, string(it.Schema), schema)
	}
}

func TestAdhocIsAllOrNothing(t *testing.T) {
	for faulty, part := range map[string]string{
		`{description = 'd'}, print`:                                                              "needs a name",
		`{name = 'it'}, print`:                                                                    "needs a description",
		`{name = 'it', description = 'd'}`:                                                        "function expected",
		`{name = 'it', description = 'd', params = {}}, print`:                                    `takes name, description and parameters, and no "params"`,
		`{name = 'i t', description = 'd'}, print`:                                                "cannot name a tool",
		`{name = ('i'):rep(65), description = 'd'}, print`:                                        "cannot name a tool",
		`{name = 'it', description = ('d'):rep(70000)}, print`:                                    "more than 64 KB",
		`{name = 'it', description = 'd', parameters = 'string'}, print`:                          "parameters must be a table",
		`{name = 'it', description = 'd', parameters = {a = 'text'}}, print`:                      `give the parameter "a" a name and one of the types`,
		`{name = 'it', description = 'd', parameters = {'string'}}, print`:                        `give the parameter "1" a name`,
		`{name = 'it', description = 'd', parameters = {type = 'object', required = 1}}, print`:   "the schema of adhoc/it",
		`{name = 'it', description = 'd', parameters = {type = 'object', ['$ref'] = '#'}}, print`: "leads back to itself",
	} {
		raises(t, start(t, `tools.adhoc(`+faulty+`)`), part)
		u := start(t, `pcall(tools.adhoc, `+faulty+`) print(#tools.packs.get('adhoc').tools) `+offering(`return 'second'`))
		prints(t, u, "0")
		want(t, u.call("it", "").Text, "second")
	}
	u := start(t, offering(`return 'first'`)+` print(pcall(tools.adhoc, {name = 'IT', description = 'd'}, print))`)
	prints(t, u, "false p.md:6: tools.adhoc: there are two tools adhoc/it")
	want(t, u.call("it", "").Text, "first")
	raises(t, start(t, `for i = 1, 1e9 do tools.adhoc({name = 't' .. i, description = 'd'}, print) end`), "256 adhoc tools already")
}

func TestAnAdhocToolWinsItsWireName(t *testing.T) {
	const own = `tools.adhoc({name = 'fs_read', description = 'd'}, function() return 'own ' .. tools.call('fs/read') end)`
	for offers, names := range map[string]string{`{'fs', ` + own + `}`: "fs_write fs_read", `{` + own + `, 'fs'}`: "fs_read fs_write"} {
		u := start(t, `tools.offer(`+offers+`)`)
		want(t, u.shown(), names)
		want(t, u.call("fs_read", "").Text, "own fs/read")
		want(t, u.call("fs/read", "").Code, tool.Denied)
	}
	want(t, start(t, own+` tools.offer('fs')`).call("fs_read", "").Text, "fs/read")
}

func TestHowAnAdhocCallComesOut(t *testing.T) {
	for body, result := range map[string]tool.Result{
		``:                            {},
		`return 7`:                    {Text: "7"},
		`return {n = {1}}`:            {Text: `{"n":[1]}`},
		`return print`:                {Code: tool.Failed, Text: "p.md:5: the result of adhoc/it: a function cannot be JSON"},
		`return nil, 'no'`:            {Code: tool.Failed, Text: "p.md:5: no"},
		`return ('a'):gsub('a', 'b')`: {Text: "b"},
		`error('no')`:                 {Code: tool.Failed, Text: "p.md:6: no"},
		`error({})`:                   {Code: tool.Failed, Text: "p.md:5: it raised a table, with no message"},
		`return tools.call('fs/read', {text = 'id'})`:                                                     {Text: "call.1"},
		`return tools.call('fs/read', {text = 'clash'})`:                                                  {Code: tool.Conflict, Text: "it has moved"},
		`return select(2, pcall(tools.call, 'fs/read', {text = 'clash'})):match('moved')`:                 {Text: "moved"},
		`return tools.call(tools.adhoc({name = 'late', description = 'd'}, function() return 'new' end))`: {Text: "new"},
		`if a.text then return 'inner' end return tools.call('adhoc/it', {text = ''}) .. ' outer'`:        {Text: "inner outer"},
	} {
		u := start(t, offering(body))
		want(t, u.call("it", ""), result)
		want(t, u.shown(), "it")
		want(t, u.Err(), nil)
	}
}

func TestCallsAreCountedByID(t *testing.T) {
	u := start(t, `tools.offer('fs') `+offering(`return tools.calls['adhoc/it'] .. ' ' .. tools.calls[a.text]`))
	u.call("fs_read", "")
	want(t, u.call("it", `{"text": "fs/read"}`).Text, "1 1")
	want(t, u.call("it", `{"text": "fs/write"}`).Text, "2 0")
	wantError(t, errors.New(u.call("it", `{"text": "it"}`).Text), "for an adhoc tool is adhoc/ and its name")

	u = start(t, `tools.offer('adhoc') `+offering(`tools.adhoc({name = 'late', description = 'd'}, print) tools.call('fs/read') return tools.calls['adhoc/late']`))
	wantError(t, errors.New(u.call("it", "").Text), `"adhoc/late" has no count`)
}

func TestUntrustedTextStaysSoThroughAnAdhocTool(t *testing.T) {
	u := start(t, `tools.offer('tools') tools.offer_dynamic('web') `+offering(`if a.text then return a.text end local list = tools.call('tools/search') print(list:sub(1, 6)) return list`))
	direct := u.call("tools_search", "").String()
	want(t, strings.HasPrefix(direct, `<untrusted source="tools/search">`), true)
	want(t, u.call("it", "").String(), direct)
	prints(t, u, "2 of 2")
	want(t, u.call("it", `{"text": "own"}`), tool.Result{Text: "own"})

	for _, lua := range []string{
		offering(`return tools.call('web/fetch'):upper()`),
		offering(`pcall(tools.call, 'web/fetch', {text = 'clash'})`),
		`local page = tools.call('web/fetch') ` + offering(`return page`),
		`local inner = tools.adhoc({name = 'inner', description = 'd'}, function() return tools.call('web/fetch') end) ` + offering(`return tools.call(inner)`),
	} {
		want(t, start(t, lua).call("it", "").Untrusted, "web/fetch")
	}
}

func TestInnerCallsAreToldWithTheirVendor(t *testing.T) {
	var told []string
	start(t, offering(`tools.call('web/fetch', {text = 'a'}) tools.call('fs/read')`)).tools().Call(t.Context(), "it", tool.Call{
		OnInner: func(t tool.Tool, arguments json.RawMessage) func(tool.Result) {
			return func(r tool.Result) {
				told = append(told, fmt.Sprintf("%s/%s %s: %s", t.Vendor, t.ID, arguments, r.Text))
			}
		},
	})
	want(t, strings.Join(told, "\n"), `acme/web/fetch {"text":"a"}: web/fetch a`+"\nloop/fs/read : fs/read")
}

func TestAdhocCallsTakeTurns(t *testing.T) {
	u := start(t, offering(`return tools.call('fs/read', a)`))
	var calls sync.WaitGroup
	for i := range 16 {
		calls.Go(func() { want(t, u.call("it", fmt.Sprintf(`{"text": "%d"}`, i)).Text, fmt.Sprint("fs/read ", i)) })
	}
	calls.Wait()
}
