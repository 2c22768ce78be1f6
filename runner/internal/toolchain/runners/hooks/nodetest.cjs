// Has Node's own test runner record a run. Node has read its options before any hook runs, so it is started again with one more reporter.
'use strict';
const { spawnSync } = require('child_process');
const fs = require('fs');
const path = require('path');
const { pathToFileURL } = require('url');
const { take, begin, atExit, wantedFiles, isWithin, isMeasured } = require('./call.cjs');

const usualName = /(^|[\\/])(test[\\/].*|test|test-[^\\/]*|[^\\/]*[._-]test)\.\w+$/;

// isFound reports whether Node would run a file, given these operands.
function isFound(file, operands) {
  const relative = path.relative('.', file);
  const extensions = process.features.typescript ? /\.[cm]?[jt]s$/ : /\.[cm]?js$/;
  const isUsual = extensions.test(file) && usualName.test(relative);
  if (!operands.length) return isUsual && isWithin(process.cwd(), file);
  const matches = (operand) => /[*?{[]/.test(operand) && path.matchesGlob?.(relative, path.normalize(operand));
  return operands.some((operand) => path.resolve(operand) === file || (isUsual && isWithin(path.resolve(operand), file)) || matches(operand));
}

// reporters returns the options that add loop's reporter, and keep the output as it would be without.
function reporters(options, out) {
  const given = [...(process.env.NODE_OPTIONS || '').split(/\s+/), ...options];
  const added = [];
  if (!take([...given], '--test-reporter').length) {
    added.push('--test-reporter=' + (parseInt(process.versions.node, 10) < 23 ? 'tap' : 'spec'));
  }
  if (!take([...given], '--test-reporter-destination').length) added.push('--test-reporter-destination=stdout');
  return [...added, '--test-reporter=' + pathToFileURL(path.join(__dirname, 'nodereporter.cjs')), '--test-reporter-destination=' + out];
}

module.exports = function watch() {
  const options = process.execArgv.filter((option) => option !== '--watch' && option !== '--test');
  let operands = process.argv.slice(1);
  const files = isMeasured() ? [] : wantedFiles().filter((file) => fs.existsSync(file) && isFound(file, operands));
  // Newer versions take operands for patterns.
  if (files.length && !files.some((file) => /[*?{[(]/.test(path.relative('.', file)))) {
    operands = files.map((file) => '.' + path.sep + path.relative('.', file));
    for (const part of ['lines', 'branches', 'functions']) take(options, '--test-coverage-' + part);
  }
  const at = begin('node', options);
  atExit(at, (status) => fs.writeFileSync(at('status'), status));
  const { status } = spawnSync(process.execPath, ['--test', ...options, ...reporters(options, at('out')), ...operands], { stdio: 'inherit' });
  process.exit(status ?? 1);
};
