// Node loads this before every program. It has test runners record a run in a folder under $LOOP_CALLS.
'use strict';
const fs = require('fs');
const path = require('path');
const { take, drop, begin, atExit, wantedFiles } = require('./call.cjs');

// Each of these changes args, and returns where the project itself wanted the JSON, if anywhere.
function vitest(args, out, files) {
  drop(args, '--bail', '--run', '--watch', '-w', '--cache', '--no-cache', '--allowOnly');
  const reporters = take(args, '--reporter');
  const [shared] = take(args, '--outputFile');
  const [own] = take(args, '--outputFile.json');
  const others = reporters.length ? reporters.filter((name) => name !== 'json') : ['default'];
  for (const name of others) {
    args.push('--reporter=' + name);
    if (shared && /^[\w-]+$/.test(name)) args.push(`--outputFile.${name}=${shared}`);
  }
  args.push('--reporter=json', '--outputFile.json=' + out, '--run', '--bail=0', '--no-cache');
  if (files.length) {
    drop(args, '--coverage', '--coverage.enabled', '--passWithNoTests');
    args.push(...files, '--coverage.enabled=false', '--passWithNoTests');
  }
  return own || (reporters.includes('json') && shared);
}

function jest(args, out, files) {
  drop(args, '--bail', '-b', '--watch', '--watchAll', '--onlyFailures', '-f', '--json');
  const [own] = take(args, '--outputFile');
  args.push('--json', '--outputFile=' + out, '--bail=0');
  if (files.length) {
    drop(args, '--coverage', '--collectCoverage', '--passWithNoTests');
    args.unshift(...files.map((file) => file.replace(/[.+?^${}()|[\]\\]/g, '\\$&')));
    args.push('--coverage=false', '--passWithNoTests');
  }
  return own;
}

// record is for vitest and jest.
function record(runner, args) {
  const at = begin(runner.name, args);
  const rest = args.includes('--') ? args.splice(args.indexOf('--')) : [];
  const own = runner(args, at('out'), wantedFiles());
  process.argv.splice(2, Infinity, ...args, ...rest);
  atExit(at, (status) => {
    fs.writeFileSync(at('status'), status);
    if (own && fs.existsSync(at('out'))) {
      fs.mkdirSync(path.dirname(own), { recursive: true });
      fs.copyFileSync(at('out'), own);
    }
  });
}

// mainScript returns the real path of the program that Node runs, or "".
function mainScript() {
  try {
    return fs.statSync(process.argv[1]).isFile() ? fs.realpathSync(process.argv[1]).replace(/\\/g, '/') : '';
  } catch (_) {
    return '';
  }
}

// hasNodeTests reports whether a script declares tests for Node's own runner.
function hasNodeTests(script) {
  const source = script && !script.includes('/node_modules/') ? fs.readFileSync(script, 'utf8') : '';
  return /(from\s*|require\()['"]node:test['"]/.test(source) && /^\s*(await )?(test|it|describe|suite)[.(]/m.test(source);
}

function watch() {
  const args = process.argv.slice(2);
  const script = mainScript();
  const mocha = /^(.*\/mocha)\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/.exec(script);
  if (args.some((arg) => /^(-h|--help|--version|--listTests|--showConfig|--clearCache|--init)$/.test(arg))) return;
  if (process.execArgv.includes('--test') || (!args.length && hasNodeTests(script))) {
    if (process.allowedNodeEnvironmentFlags.has('--test-reporter')) require('./nodetest.cjs')();
  } else if (mocha) {
    require('./mocha.cjs')(mocha[1]);
  } else if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(script) && !/^(bench|list|init|-v)$/.test(args[0])) {
    record(vitest, args);
  } else if (/\/jest(-cli)?\/bin\/jest\.js$/.test(script)) {
    record(jest, args);
  }
}

if (process.env.LOOP_CALLS && require('worker_threads').isMainThread) watch();
