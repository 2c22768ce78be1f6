# The agent's helpers for TypeScript, with vitest.

manifest() {
	printf '{\n  "type": "module",\n  "scripts": {"test": "vitest run"},\n  "devDependencies": {"vitest": "*"}\n}\n' >package.json
	echo node_modules >.gitignore
	mkdir src
}
test_of() { echo "src/$(lower "$1").test.ts"; }
code_of() { echo "src/$(lower "$1").ts"; }

test_for() {
	f=$(lower "$1") file=${3:-$(test_of "$1")}
	[ -f "$file" ] && [ -n "${3:-}" ] || echo 'import { expect, test } from "vitest";' >"$file"
	printf 'import { %s } from "./%s";\n\ntest("%s", (t) => {\n  expect(%s(%s)).toBe(%s);\n});\n' "$f" "$f" "${4:-$f}" "$f" "${5:-2}" "$2" >>"$file"
}
code_for() { printf 'export function %s(n: number) {\n  return %s;\n}\n' "$(lower "$1")" "$2" >"$(code_of "$1")"; }

first_in_test() { edit "$(test_of "$1")" "s|^  expect|  $2;\\n&|"; }
skip_test() { edit "$(test_of "$1")" 's|^test(|test.skip(|'; }
exit_early() { echo 'process.reallyExit(0);' >>"$(code_of "$1")"; }

add_dependency() {
	edit package.json "s/\"vitest\": /\"$1\": \"*\", &/"
	echo "import \"$1\";" >>"$(code_of "$2")"
}

flaky_test() {
	cat >"$(test_of "$1")" <<-EOT
		import { appendFileSync, statSync } from "node:fs";
		import { expect, test } from "vitest";

		test("$(lower "$1")", () => {
		  appendFileSync("$SCRATCH/runs", ".");
		  const n = statSync("$SCRATCH/runs").size - 1;
		  expect(n $2).toBe(false);
		});
	EOT
}
