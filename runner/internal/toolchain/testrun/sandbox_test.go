//go:build real

package testrun

import (
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func TestRealRunnersInTheSandbox(t *testing.T) {
	link := useTools(t)
	python := gittest.Files{
		"Makefile":       "test:\n\tpytest\n",
		"pyproject.toml": "[project]\nname = 'calc'\nversion = '0'\n",
		"test_a.py":      "import os\ndef test_a(): open(os.environ['AWAY'] + '/f', 'w')\ndef test_b(): assert 0\ndef test_c(tmp_path): (tmp_path / 'f').touch(); os.openpty()\n",
	}
	expectDenied(t, "make test", python, "test_a! test_b")
	expectDenied(t, "uv run --offline pytest", python, "test_a! test_b")

	const js = "\ntest('a', () => fs.writeFileSync(process.env.AWAY + '/f', '')); test('b', () => expect(1).toBe(2)); test('c', () => fs.writeFileSync('f', ''))"
	expectDenied(t, link+"npm test", with(scripts("vitest run"), gittest.Files{"a.test.js": "import fs from 'fs'; import {test, expect} from 'vitest'" + js}), "a! b")
	expectDenied(t, link+"npx jest", with(scripts("jest"), gittest.Files{"a.test.js": "const fs = require('fs')" + js}), "a! b")

	expectDenied(t, "cargo test --offline", gittest.Files{
		"Cargo.toml": "[package]\nname = 'calc'\nversion = '0.1.0'\nedition = '2021'\n",
		"src/lib.rs": "/// ```\n/// calc::f();\n/// ```\npub fn f() {}\n#[test] fn a() { assert!(std::fs::write(std::env::var(\"AWAY\").unwrap() + \"/f\", \"\").is_err()) }\n",
	}, "")
}
