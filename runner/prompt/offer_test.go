package prompt_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/tool"
)

func TestOffersRenderInCallOrder(t *testing.T) {
	each(t, map[string]string{
		``:                                             "",
		`tools.offer({})`:                              "",
		`tools.offer('fs/write')`:                      "fs_write",
		`tools.offer('web')`:                           "web_fetch web_search",
		`tools.offer(tools.get('git/log'))`:            "git_log",
		`tools.offer(tools.packs.get('fs'))`:           "fs_read fs_write",
		`tools.offer(tools.packs)`:                     "fs_read fs_write git_log tools_search web_fetch web_search",
		`tools.offer(tools.packs.extras())`:            "git_log web_fetch web_search",
		`tools.offer('web') tools.offer('web/search')`: "web_fetch web_search",
		`tools.offer('web/search') tools.offer('web')`: "web_search web_fetch",
		`tools.offer({'fs/read', 'fs/read'}) tools.offer('fs/read')`:                                     "fs_read",
		`tools.offer({'web/search', tools.get('git/log'), tools.packs.get('fs'), 'web'})`:                "web_search git_log fs_read fs_write web_fetch",
		`tools.offer(setmetatable({}, {__len = function() return 2 end, __index = {'git', 'fs/read'}}))`: "git_log fs_read",
		`local all = {} for i = 1, 100000 do all[i] = 'git' end tools.offer(all)`:                        "git_log",
	}, shows)
}

func TestAllEntriesAreCheckedBeforeAnyIsRecorded(t *testing.T) {
	each(t, map[string]string{
		`pcall(tools.offer, {'fs', 'fs/nope'}) tools.offer('git')`: "git_log",
		`pcall(tools.offer, {'fs', 7}) tools.offer('git')`:         "git_log",
	}, shows)
}

func TestMalformedOffersRaise(t *testing.T) {
	for _, verb := range []string{"tools.offer", "tools.offer_dynamic"} {
		cases := map[string]string{}
		for argument, part := range map[string]string{
			``:                          " takes a tool, a pack, the id of either, or an array of those, got nil",
			`tools.get('fs/raed')`:      " takes a tool, a pack, the id of either, or an array of those, got nil",
			`7`:                         " takes a tool, a pack, the id of either, or an array of those, got a number",
			`task`:                      " takes a tool, a pack, the id of either, or an array of those, got task",
			`'fs', 'git'`:               " takes one argument",
			`{'fs', nil, 'git'}`:        ": entry 2 is nil",
			`{[1] = 'fs', [3] = 'git'}`: ": entry 2 is nil",
			`{'fs', x = 'git'}`:         " takes an array, with the keys from 1 and no gap; this has the key x",
			`{[0] = 'fs'}`:              " takes an array, with the keys from 1 and no gap; this has the key 0",
			`{'fs', {'git'}}`:           ": entry 2 is a table",
			`{id = 'fs/read'}`:          " takes an array",
			`'fs/raed'`:                 `: "fs/raed" is not a tool in this turn; fs has fs/read, fs/write`,
			`'fs_read'`:                 `: "fs_read" is not a pack in this turn; the packs are fs, git, tools, web`,
			`''`:                        `: "" is not a pack`,
			`'adhoc/x'`:                 `: "adhoc/x" is not a tool in this turn`,
			`setmetatable({}, {__len = function() return 100001 end, __index = error})`: " takes an array of at most 100000 entries, got 100001",
			`setmetatable({}, {__len = function() return 1e300 end})`:                   " takes an array of at most 100000 entries",
			`setmetatable({}, {__len = function() return -1 end})`:                      " takes an array, and the length of this is -1",
			`setmetatable({}, {__len = function() return 0/0 end})`:                     " takes an array, and the length",
		} {
			cases[verb+"("+argument+")"] = verb + part
		}
		each(t, cases, raises)
	}
}

func TestAnOfferGrantsNothing(t *testing.T) {
	u := start(t, `tools.offer({'git', 'git/push', 'secret', 'tools'}) tools.offer_dynamic('secret/tell') print(tools.get('git/push'), pcall(tools.call, 'git/push'))`)
	want(t, u.shown(), "git_log tools_search")
	want(t, u.log.String(), `warning: p.md:5 offers what is not granted in this turn, and is left out: git/push, secret
warning: p.md:5 offers what is not granted in this turn, and is left out: secret/tell
nil	false	p.md:6: tools.call: git/push is not granted in this turn
`)
	for name, arguments := range map[string]string{"git_push": "", "secret_tell": "", "fs_read": "", "tools_search": `{"tool": "secret/tell"}`} {
		want(t, u.call(name, arguments).Code, tool.Denied)
	}
}

func TestOffersAreRefusedAfterTheRender(t *testing.T) {
	for _, late := range []string{`tools.offer('fs')`, `tools.offer_dynamic('fs')`, `tools.offer(nil)`, `tools.offer('adhoc')`} {
		u := start(t, `tools.offer(tools.adhoc({name = 'late', description = 'd'}, function() `+late+` end))`)
		r := u.call("late", "")
		wantError(t, errors.New(r.Text), tool.ErrRendered.Error())
		want(t, r.Code, tool.Failed)
		want(t, u.shown(), "late")
	}
}

func TestPacks(t *testing.T) {
	each(t, map[string]string{
		`for i, p in ipairs(tools.packs) do print(i, p.name, p.required, #p.tools) end`:                                             "1 adhoc false 0 2 fs true 2 3 git false 1 4 tools false 1 5 web false 2",
		`for i, p in pairs(tools.packs) do print(i, p.name) end`:                                                                    "1 adhoc 2 fs 3 git 4 tools 5 web",
		`print(#tools.packs, tools.packs[2].name, tools.packs[6], tools.packs[0])`:                                                  "5 fs nil nil",
		`print(tools.packs.get('fs') == tools.packs[2], tools.packs:get('git').name, tools.packs.get('secret'))`:                    "true git nil",
		`for key in pairs(tools.packs[2]) do print(key) end print(tools.packs[5].vendor)`:                                           "name required tools nil",
		`print(tools.packs.get('web').tools[1] == tools.get('web/fetch'))`:                                                          "true",
		`table.remove(tools.packs.extras()) table.remove(tools.packs[2].tools) print(#tools.packs.extras(), #tools.packs[2].tools)`: "2 2",
		`print(getmetatable(tools.packs), (pcall(setmetatable, tools.packs, {})))`:                                                  "read-only false",
		`print((pcall(rawset, tools.packs, 1, 0)), (pcall(table.insert, tools.packs, 0)), #tools.packs)`:                            "false false 5",
	}, prints)
}

func TestWhatAScriptIsGivenIsReadOnly(t *testing.T) {
	each(t, map[string]string{
		`task.id = '4'`:                   "task is read-only",
		`task.new = 1`:                    "task is read-only",
		`tools.packs[1] = nil`:            "tools.packs is read-only",
		`tools.packs.get = nil`:           "tools.packs is read-only",
		`tools.packs[2].required = false`: "the pack fs is read-only",
		`tools.get('fs/read').id = 'x'`:   "the tool fs/read is read-only",
		`tools.calls['fs/read'] = 1`:      "tools.calls is read-only",
	}, raises)
	each(t, map[string]string{
		`print(task.id, task.title, task.phase, task.attempt, #task.tests, task.nothing)`: `3 Say "hi" ]] green 2 0 nil`,
		`table.insert(task.files, 'c.go') print(table.concat(task.files, '+'))`:           "a.go+b.go",
		`print(json.decode(json.encode(task)).files[2])`:                                  "b.go",
	}, prints)
}

func TestTools(t *testing.T) {
	each(t, map[string]string{
		`local t = tools.get('web/fetch') print(t.id, t.name, t.pack, t.description, t.vendor)`:                                                        "web/fetch web_fetch web Fetch a page nil",
		`print(tools.get('web'), tools.get('web_fetch'))`:                                                                                              "nil nil",
		`local t = tools.get('fs/read') t.parameters.properties.text = nil print(t.parameters.properties.text.type, t.parameters == t.parameters)`:     "string false",
		`print(tools.call('fs/read', {text = 'a'}), tools.call(tools.get('git/log')))`:                                                                 "fs/read a git/log",
		`print(tools.call('fs/read', {words = json.array()}), tools.call('web/fetch'))`:                                                                "fs/read web/fetch",
		`print(tools.call('fs/read', {text = 'id'}), tools.call('fs/read', {text = 'id'}))`:                                                            "turn.1 turn.2",
		`tools.offer('fs') tools.call('fs/read') tools.call('git/log') print(tools.calls['fs/read'], tools.calls['fs/write'], tools.calls['git/log'])`: "1 0 1",
	}, prints)
	each(t, map[string]string{
		`tools.call('grab')`:                      `tools.call: "grab" is not a tool id`,
		`tools.call('fs_read')`:                   `tools.call: "fs_read" is not a tool id`,
		`tools.call(tools.packs[2])`:              `tools.call: "fs" is not a tool id`,
		`tools.call()`:                            "tools.call takes a tool or its id, got nil",
		`tools.call('fs/raed')`:                   "is not a tool in this turn",
		`tools.call('fs/read', 'a')`:              "table expected",
		`tools.call('fs/read', {other = 1})`:      "do not fit the schema",
		`tools.call('fs/read', {text = 'clash'})`: "tools.call: it has moved",
		`print(tools.calls['fs/read'])`:           `tools.calls: "fs/read" has no count`,
	}, raises)
}

func TestJSON(t *testing.T) {
	each(t, map[string]string{
		`print(json.encode(json.decode('{"a":[],"b":{},"c":null,"d":[null,1.5,true,"<é>"],"e":1000000}')))`:     `{"a":[],"b":{},"c":null,"d":[null,1.5,true,"<é>"],"e":1000000}`,
		`local ids = json.decode('[1234567890123456789,1e999]') print(ids[1], json.encode(ids))`:                "1234567890123456789 [1234567890123456789,1e999]",
		`print(json.decode('null') == json.null, json.encode({1, {a = 2}}), json.encode({}), json.encode(nil))`: `true [1,{"a":2}] {} null`,
	}, prints)
	each(t, map[string]string{
		`json.decode('{')`:                    "json.decode: unexpected end",
		`json.encode({1, a = 2})`:             "only names as keys",
		`json.encode({[2] = 1})`:              "only names as keys",
		`json.encode({print})`:                "a function cannot be JSON",
		`json.encode(0/0)`:                    "unsupported value",
		`local t = {} t.t = t json.encode(t)`: "a table holds itself",
	}, raises)
}

func TestDynamicOffersLeaveTheShownToolsAsTheyAre(t *testing.T) {
	shown := func(more string) (text string) {
		for _, t := range start(t, more+` tools.offer({'fs', 'tools/search'})`).tools().Tools() {
			text += fmt.Sprintln(t.WireName(), t.Description, string(t.Schema))
		}
		return text
	}
	want(t, shown(`tools.offer_dynamic(tools.packs) tools.adhoc({name = 'fs_read', description = 'd'}, print)`), shown(""))
}

func TestASearchFindsAndCallsWhatIsOfferedDynamically(t *testing.T) {
	u := start(t, `tools.offer({'tools/search', 'fs/write'}) tools.offer_dynamic({'web', 'fs', 'tools'})`)
	found := func(query string) (ids []string) {
		r := u.call("tools_search", fmt.Sprintf(`{"query": %q}`, query))
		want(t, r.Untrusted, "tools/search")
		for _, line := range strings.Split(r.Text, "\n")[1:] {
			var listed struct {
				ID         string
				Parameters struct{ Type string }
			}
			if err := json.Unmarshal([]byte(line), &listed); err != nil || listed.Parameters.Type != "object" {
				t.Errorf("%s: %v", line, err)
			}
			ids = append(ids, listed.ID)
		}
		return ids
	}
	for query, ids := range map[string]string{"": "web/fetch web/search fs/read", "SEARCH web": "web/search web/fetch", "web_fetch": "web/fetch", "file": "fs/read", "commits": ""} {
		want(t, strings.Join(found(query), " "), ids)
	}
	want(t, u.call("tools_search", `{"tool": "fs/read", "arguments": {"text": "a"}}`), tool.Result{Text: "fs/read a"})
	want(t, u.call("tools_search", `{"tool": "web_fetch"}`), tool.Result{Text: "web/fetch", Untrusted: "web/fetch"})
	want(t, u.call("tools_search", `{"tool": "fs/read", "arguments": {"text": "clash"}}`), tool.Result{Text: "it has moved", Code: tool.Conflict})
	want(t, u.call("tools_search", `{"tool": "fs/read", "arguments": {"text": 1}}`).Code, tool.Invalid)
	want(t, u.call("tools_search", `{"tool": "git/log"}`).Code, tool.Denied)
	want(t, u.call("fs_read", ""), tool.Result{Text: "fs/read"})

	u = start(t, `tools.offer_dynamic('fs')`)
	want(t, u.call("fs_read", "").Code, tool.Denied)
	prints(t, u, "warning: p.md:5 makes dynamic offers, which no model can reach; offer tools/search too")
}

func TestWhichBlocksRun(t *testing.T) {
	block := func(lua string) string { return fence + "lua\n" + lua + "\n" + fence + "\n" }
	const usual = "fs_read fs_write git_log web_fetch web_search"
	for text, names := range map[string]string{
		"":                                       usual,
		"---\nuses: [fs]\n---\n":                 usual,
		prompt.DefaultText():                     usual,
		"## review\nOnly prose.\n":               usual,
		"## red\n" + block("tools.offer('git')"): usual,
		"## review\n" + block(""):                "",
		"## review\n" + block("tools.offer('git')"):                                                                         "git_log",
		"## review\n" + block("tools.offer('git')") + "## critic\n" + block("tools.offer('fs/read')"):                       "fs_read",
		"## review\n" + block("local id = 'git'") + "And so:\n" + block("tools.offer(id)"):                                  "git_log",
		block("local id = 'git'") + "## review\n" + block("tools.offer(id)"):                                                "git_log",
		block("tools.offer('web/search')"):                                                                                  "web_search",
		block("tools.adhoc({name = 'it', description = 'd'}, print)"):                                                       usual,
		block("tools.adhoc({name = 'it', description = 'd'}, print)") + strings.SplitN(prompt.DefaultText(), "---\n", 3)[2]: usual,
		"## review\n<!-- old\n" + block("tools.offer('git')") + "## gone\n-->":                                              usual,
	} {
		want(t, startFile(t, text, func(o *prompt.Options) { o.Sections = []string{"review", "critic"} }).shown(), names)
	}
}
