package specs

import (
	"regexp"
	"slices"
	"strings"
)

// A pattern is a way of wording a title. Go's regular expressions are slow on the many
// titles of a large plan, so a pattern is tried only on a text that has one of its clues.
type pattern struct {
	clues    []string
	compiled *regexp.Regexp
}

func newPattern(clues, expression string) pattern {
	return pattern{strings.Split(clues, "|"), regexp.MustCompile(expression)}
}

func (p pattern) matches(text string) bool {
	hasClue := slices.ContainsFunc(p.clues, func(clue string) bool { return strings.Contains(text, clue) })
	return hasClue && p.compiled.MatchString(text)
}

func matchesAny(text string, patterns ...pattern) bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool { return p.matches(text) })
}

// containsFold reports whether text has one of some lower-case words, in any case. That is far
// quicker to find out than whether a pattern which needs one of them matches anywhere.
func containsFold(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// phraseEnd is where a noun ends its phrase: "Docs: the flags" is about docs, and "Docs endpoint" is not.
const phraseEnd = `(?:$|\s*[:,+&(—–]| (?:and|for)\b)`

// These match lower-case text. They are narrow on purpose: any other kind asks
// for less proof than Code, and "Validate the input" or "Run jobs in parallel" is code.
var (
	manualTitle = newPattern("manual|hand|approval|sign-off", `^(?:manually (?:test|check|verify|review)|by hand\b|`+
		`(?:get|obtain) (?:the )?(?:\S+ )?(?:approval|sign-off)$|`+
		`(?:(?:conductor - )?user )?manual (?:test(?:ing)?|check|qa|verification|review|walk-?through|step)(?:`+phraseEnd+`| (?:of|on|in)\b| ['"‘“]))`)
	// A dashboard may be the product's own, so it must be named as a service's. To build something for one is no person's step.
	inServiceConsole = newPattern("dashboard|console|portal", `^(?:set(?: up)?|configure|enable|disable|register|enter|paste|copy|rotate|generate|`+
		`connect|turn o(?:n|ff)|verify|check|confirm)\b.* (?:in|on|via|through|from) `+serviceConsole+`|^(?:in|on|from) `+serviceConsole+`,`)
	entersInConsole = newPattern("dashboard|console|portal", `^(?:add|create) (?:\S+ ){0,4}(?:secrets?|variables?|vars|keys?|tokens?|credentials|`+
		`accounts?|domain|records?|project|app|client|webhook)\b.* (?:in|on|via|to) `+serviceConsole+`|^add \S+ to `+serviceConsole)
	triesByHand = newPattern("click through|manual requests|visually|real device", `^(?:(?:start|open|run|launch) .* and )?click through (?:every|each|all|the)\b|`+
		`\bwith manual requests$|^visually (?:check|verify|inspect|confirm)\b|^test\b.* on (?:an? )?real devices?$`)
	// loop lands work on a branch of its own, and the rest is not an agent's to do.
	publishesTitle = newPattern("push|pr|pull|merge|deploy|release", `^(?:(?:commit|`+
		`push)(?: \w+){0,2} and )?(?:push(?: (?:the |all )?(?:changes|branch|commits?))?(?: to \w+)?|`+
		`(?:open|create|submit|merge) (?:an? |the )?(?:pr|pull request|merge request)(?: for review)?|`+
		`(?:deploy|release) to (?:prod(?:uction)?|staging))$`)
	commitsTitle = newPattern("commit", `^(?:final )?commit(?: (?:the |all )?(?:changes|work))?$`)
	buildsTitle  = regexp.MustCompile(`^` + buildVerb)
	checkTitle   = newPattern("verif|full|run|execute|confirm|check", `^(?:(?:(?:final |full )?verification(?: hand-off| run)?|`+
		`full (?:gates?|suite|check)(?: from the repo root)?|`+
		`(?:run|execute|verify|confirm|check)(?: that)?(?: the| all)*(?: full| whole| entire)?(?: test| unit| integration)? `+
		`(?:suite|tests|gates|checks|linters?|testing plan)(?: once| still)?(?: pass(?:es)?| fails?)?)`+
		`(?:$|\s*\(|(?:\s*[:,+—–]| and\b).*\b(?:suite|testing plan|evidence|gates?|matrix|reviews|lint)\b))`)
	testsTitle = newPattern("test|red", `^(?:red\s*[:—–]|`+
		`(?:(?:write|add|extend|land) (?:the |an? )?(?:[\w-]+ ){0,2}tests|`+
		`(?:(?:write|add) (?:the |an? )?|the |[\w-]+ (?:[\w-]+ )?(?:unit|integration|regression) )?(?:tests|`+testSort+`(?: [\w-]+)? tests?))`+
		`(?:`+phraseEnd+`| over\b))`)
	notOnlyTests = regexp.MustCompile(`\b(?:and|with|plus|for|to|in|of) (?:[\w-]+ ){0,2}tests?` + phraseEnd + `|` +
		`\btests? and (?:the )?(?:impl|code|fix)`)
	failingTitle = regexp.MustCompile(`^red\s*[:—–]|\bfailing (?:[\w-]+ ){0,2}tests?\b|\b(?:tests|them) fail$`)
	choreTitle   = newPattern("doc|refactor|scaffold|bump|decision|readme|changelog|guide|licen", `^(?:document (?:the|how|all|each|`+
		`every|`+"`"+`)|refactor\b|scaffold (?:the|an?|`+"`"+`)|`+
		`(?:describe|explain|mention) .* in (?:the )?`+"`?"+`(?:readme|changelog|docs|documentation)(?:\.md)?`+"`?"+`$|`+
		`bump .*(?:version|dependenc|to v?\d)|decision-\d|`+
		`(?:(?:capability|user|operator|cli|api) docs?|documentation|docs|readme|changelog|decision record)`+phraseEnd+`|`+
		`(?:update|write|add|extend|rewrite) (?:the |an? )?(?:[\w-]+ )?(?:readme|docs|documentation|changelog|guide|licen[cs]e)`+
		`(?:\.md| file| section)?(?:`+phraseEnd+`| (?:with|to)\b))`)
	// chorePrefix matches a title as it is written, since "Build: the parser" is not a conventional commit's.
	chorePrefix    = newPattern("chore|ci:|ci(|doc|build|style|refactor|perf", `^(?:chore|ci|docs?|build|style|refactor|perf)(?:\([^)]*\))?: `)
	refactorsTitle = newPattern("refactor|rename|move|split|reformat|reorgani|deduplicate|inline", `^(?:refactor(?:ing)? |`+
		`(?:reformat|reorgani[sz]e|deduplicate) (?:the )?(?:\S+ )?(?:code|sources?|imports|modules?|packages?|helpers)$|`+
		`rename (?:the )?(?:(?:function|method|class|type|package|module|variable|field) )?`+codeName+` (?:to|as|→|->) `+codeName+`$|`+
		`(?:move|split) .* (?:to|into) (?:its own|their own|an? (?:separate|new|shared)|separate|smaller) (?:modules?|packages?|functions)$|`+
		"inline `)")
	upkeepTitle = newPattern("fix|resolve|address|silence|0.|1.|2.|3.|4.|5.|6.|7.|8.|9.|dep|clean|perf|speed|faster", `\b(?:fix|resolve|address|silence) (?:\S+ ){0,3}`+
		`(?:`+linter+` (?:issues?|errors|warnings?|findings|lints?)|typos?)(?: (?:in|for|after|from)\b|$)|`+
		`^(?:(?:prepare|release|version) ){0,2}v?\d+\.\d+\.\d+$|^(?:upgrade|update) (?:the |all )?(?:deps|dependencies)$|`+
		`^(?:minor|small|some) (?:code )?clean-?ups?$|\bperformance improvements?$|\bfaster implementation\b|`+
		`^(?:improve|optimi[sz]e) \S+ (?:performance|perf|speed)\b`)
	// choreFinding matches a finding that no test could show.
	choreFinding = regexp.MustCompile(`(?i)\b(?:readme|docs|documentation|changelog|docstring|doc comment|typo)\b|` +
		`^(?:remove|delete|drop) .*\b(?:unused|dead)\b|^rename\b`)
	noTest   = regexp.MustCompile(`^(?:n/a\b|not applicable|—$|(?:none|no tests?)(?: needed)?(?:$|\s*[,;:(—–]))`)
	lintOnly = newPattern("lint|docs:", `markdownlint|^make lint$|docs:build`)

	titleLead       = regexp.MustCompile(`^(?:(?:phase|step) \d+: |task: |\[\w+\] )+`)
	checkpointTitle = newPattern("checkpoint|acceptance|final|gates", `^(?:final )?checkpoint(?:$| ?\d*\s*[:—–-])|`+
		`^verify (?:the |all )?acceptance criteria|^final (?:checks?|validation|verification)\b|^gates$`)
	checkpointFeature = regexp.MustCompile(`^checkpoint\s*[:—–-]\s*` + buildVerb)
	verifiesTests     = newPattern("test|suite|lint|check|valid|verif|build", `^(?:re-?)?(?:verify|confirm|ensure|`+
		`make sure)\b.*\b(?:tests?|suite|builds?)\b(?: \w+){0,2} (?:pass(?:es)?|fails?|green|succeeds?)\b|`+
		`^(?:re-?)?run (?:the |all |full |whole )*(?:[\w.`+"`"+`-]+ ){0,3}(?:tests?|suites?|lint(?:ers?|ing)?|type-?check|validation|`+
		`verification)(?: suite| set| run| commands| scenarios)?(?:$|\s*[(:;,`+"`"+`]|`+
		` (?:to (?:verify|confirm|ensure)|for (?:this|the)|and (?:confirm|verify|ensure|make sure|fix|the))\b|`+
		` (?:again|locally|once more|one last time)$| (?:with|using|via) (?:`+testProgram+`)(?: test)?$)`)
	rerunsTest = newPattern("run it|run them", `^run (?:it|them) (?:again )?(?:to|and) (?:make sure|verify|confirm|see|`+
		`watch)\b.*\b(?:fail|pass)`)
	runsCommand    = newPattern("run|verify|validate", "^(?:re-?)?(?:run|verify|validate)\\b[^`]{0,40}`")
	expectsFailure = regexp.MustCompile(`\b(?:tests?|they|it|them)(?: \w+)? fails?\b|失败|失敗`)
	namesTests     = regexp.MustCompile(`\b(?:tests?|suite|checkpoint|pruebas|testes)\b|测试|テスト|테스트|тест`)
	writesTests    = newPattern("test|case", `^add (?:\d+ |some )?more (?:test )?cases$|^(?:add|write) more (?:unit[- ])?tests?\b|`+
		`^(?:write|add|create|implement|extend|update) (?:[\w/+.()`+"`"+`-]+ ){0,4}(?:tests|`+
		`test (?:file|suite|cases?|coverage|fixtures?))(?:$|\s*[:(—–]| (?:for|in|covering|that|to (?:cover|verify))\b)|`+
		`^(?:write|add|create) (?:[\w-]+ ){0,3}`+testSort+`(?:-based)? tests?(?:$|[:,]| (?:for|in|that)\b)|`+
		`^write (?:[\w-]+ ){0,3}test(?:$|[:,]| (?:for|in|that)\b)|^(?:`+testSort+` )?tests?(?:\([^)]*\))?[:：]|^unit-test |`+
		`^(?:[\w+-]+ ){0,3}`+testSort+` tests?(?: implementation)?$|^add failing cases|`+
		`^(?:contract|integration|e2e) test (?:get|post|put|patch|delete) /|^(?:\w+ )?test .* in \S*\b(?:tests?|__tests__)/\S*$`)
	writesTestsToo = regexp.MustCompile(`(?i)failing test|write tests`)
	aboutTests     = newPattern("test|测试|テスト|테스트", `\btests?\b|测试|テスト|테스트`)
	testsHeading   = newPattern("test|测试|テスト|테스트", `^(?:(?:phase|フェーズ)? ?[\d.]+:? )?(?:(?:`+testSort+`|[\w-]+-based) )?(?:tests?|testing|`+
		`test implementation|测试|テスト|테스트)(?:$| for | \()`)
	docsHeading = newPattern("doc|文档|ドキュメント|문서", `^(?:[\d.]+ )?(?:phase \d+: )?(?:documentation|docs|文档|ドキュメント|문서)$`)
	moreChores  = newPattern("doc|readme|changelog|set up|setup|initiali|configure|install|extract|clean|"+
		"remove|dependenc|workflow|ci|bump|research|project|repo|structure",
		`^document \w+ |^(?:[\w-]+ ){0,3}(?:documentation|readme|changelog)(?: entry| updates?)?(?:$|\s*[:(])|`+
			`^(?:update|write|add|create|finali[sz]e|revise|sync) (?:[\w/.-]+ ){0,3}(?:readme|docs|documentation|changelog)\b(?:$|[^ ]|`+
			` (?:with|to|for|and|in|that|on|about|entry|section)\b)|`+
			`^(?:set ?up|initiali[sz]e|create) (?:[\w.-]+ ){0,3}(?:project|repository|repo|`+
			`(?:directory|folder|solution|project) structure)(?:$| (?:structure|and|with|per|using|foundation)\b)|`+
			`^(?:configure|set ?up) (?:[\w.-]+ ){0,3}(?:lint\w*|format\w*|ci\b|build|eslint|prettier|tooling)|`+
			`^(?:add|install|update) (?:[\w.@/`+"`"+`-]+ ){0,3}dependenc(?:y|ies)(?:$| (?:to|in)\b)|`+
			`^extract .* into |^(?:code )?clean ?up(?:$| and| of| unused| dead)|^remove (?:unused|dead) |^research `)
	handlesData = newPattern("pars|read|load|generat|export|import|valid|support|implement", `^(?:pars|read|load|generat|export|import|`+
		`valid|support|implement)`)

	// These cover Chinese, Japanese, Korean, Spanish, Portuguese, French, German and Russian.
	foreignManual = newPattern("手动|手動|수동|manua|manuel|вручную", `^(?:手动(?:测试|验证)|手動(?:テスト|確認|で確認)|수동 테스트|pruebas? manual|testes? manua|`+
		`tests? manuel|manuelle[rs]? test)|^(?:проверить|протестировать) вручную`)
	foreignCheck = newPattern("测试|验证|检查点|テスト|確認|チェックポイント|테스트|prueba|test|тест", `^(?:检查点|チェックポイント|最终验证|最終(?:確認|検証))|`+
		`(?:运行|执行|确保).{0,12}测试|测试.{0,4}通过|テスト.{0,8}(?:実行する|通ること|パスすること)|테스트.{0,6}(?:실행|통과)|`+
		`^(?:ejecutar|executar|rodar|exécuter|lancer) (?:\pL+ ){0,3}(?:pruebas|testes?|tests)|^(?:alle )?tests ausführen|`+
		`^запустить (?:все )?тесты`)
	foreignWriting = newPattern("编写|添加|实现|実装|作成|追加|작성|구현", `编写|添加|实现|実装|作成|追加|작성|구현`)
	foreignTests   = newPattern("测试|テスト|테스트|prueba|test|тест", `(?:编写|添加|补充|新增)[^，。并和与]{0,40}测试(?:$|[：:（(用])|^(?:单元|集成|端到端|属性)测试|`+
		`テスト(?:を|の)(?:実装|作成|追加|書く)(?:する)?$|^(?:ユニット|単体|統合|結合|e2e ?)テスト|테스트 ?(?:작성|추가)|`+
		`^(?:escribir|añadir|crear|escrever|adicionar|criar|écrire|ajouter) (?:\pL+ )?(?:pruebas|testes|tests)\b|tests .*schreiben$|`+
		`^(?:написать|добавить) (?:\S+ )?тесты`)
	foreignChore = newPattern("文档|重构|ドキュメント|リファクタ|문서|리팩|readme|document|dokument|refa|документ|рефактор", `^(?:更新|编写|完善|补充).{0,20}(?:文档|`+
		`readme)|^重构|(?:ドキュメント|readme).{0,8}(?:更新|作成|整備)|リファクタリング(?:する)?$|문서.{0,4}(?:업데이트|작성)|리팩[터토]링$|`+
		`^(?:documentar|documenter|refactorizar|refatorar|refactoriser)\b|`+
		`^(?:actualizar|atualizar|mettre à jour) (?:\pL+ )?(?:documenta|readme)|^(?:dokumentation|readme) aktualisieren|`+
		`^обновить документацию|^рефакторинг`)

	testFile = regexp.MustCompile(`(?:^|/)(?:[Tt]ests?|__tests__|testdata|spec)/|(?:^|/)test_[^/]*$|` +
		`(?:[._](?:test|spec|fixtures)|Tests?)\.\w+$|\.feature$`)
	inertFile = regexp.MustCompile(`\.(?:mdx?|rst|s?css|less|lock|csproj|sln)$|` +
		`(?:^|/)(?:\.github/.*|package\.json|tsconfig.*|pyproject\.toml|Cargo\.toml|go\.mod|Dockerfile|docker-compose\.ya?ml|` +
		`requirements.*\.txt)$`)
)

const serviceConsole = `(?:the |your )?(?:hosting|host's|provider's|registrar's|vercel|netlify|heroku|render|railway|` +
	`fly\.io|cloudflare|supabase|firebase|stripe|paypal|auth0|clerk|sentry|twilio|sendgrid|aws|azure|gcp|google(?: cloud| play)?|apple developer)` +
	`(?: management| admin| developer)? (?:dashboard|console|portal)\b`

const buildVerb = `(?:implement|create|add|build|fix|export|integrate|wire|extend|support|save|store|restore|resume)\b`

const codeName = "[\\w.`]+"

const linter = `(?:lint(?:er|ing)?|clippy|eslint|ruff|flake8|mypy|staticcheck|vet|sonar\w*|compiler|deprecation)`

const testProgram = `go test|pytest|unittest|tox|jest|vitest|mocha|cargo|npm|pnpm|yarn|bun|mvn|maven|gradle|dotnet|rspec|make`

const testSort = `(?:failing|regression|integration|unit|negative|e2e|end-to-end|contract|parity|property|component)`
