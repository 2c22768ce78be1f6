// Node loads this before every program. It has vitest and jest record a run in a folder under $LOOP_CALLS.
'use strict';
const fs = require('fs');
const path = require('path');

// take removes an option from args, and returns its values. isValue says whether the next word is one.
function take(args, name, isValue = () => true) {
  const values = [];
  for (let i = 0; i < args.length; i++) {
    if (args[i].startsWith(name + '=')) {
      values.push(args.splice(i--, 1)[0].slice(name.length + 1));
    } else if (args[i] === name) {
      const next = args[i + 1];
      values.push(args.splice(i--, next !== undefined && isValue(next) ? 2 : 1)[1]);
    }
  }
  return values;
}

const drop = (args, ...names) => names.forEach((name) => take(args, name, (word) => /^(true|false|\d+)$/.test(word)));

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

function runnerOf(script, args) {
  let file;
  try {
    file = fs.realpathSync(script).replace(/\\/g, '/');
  } catch (_) {
    return undefined;
  }
  if (args.some((arg) => /^(-h|--help|--version|--listTests|--showConfig|--clearCache|--init)$/.test(arg))) return undefined;
  if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(file) && !/^(bench|list|init|-v)$/.test(args[0])) return vitest;
  return /\/jest(-cli)?\/bin\/jest\.js$/.test(file) ? jest : undefined;
}

// mark tells loop which part of the output is a runner's. A program that reads one stream alone is not troubled with that.
function mark(word) {
  const [out, err] = [1, 2].map((fd) => fs.fstatSync(fd));
  if (out.dev === err.dev && out.ino === err.ino) process.stdout.write(`${process.env.LOOP_MARK} ${word}\n`);
}

function watch(calls) {
  const args = process.argv.slice(2);
  const runner = runnerOf(process.argv[1], args);
  if (!runner) return;
  // What the tests themselves run is no result of the project's.
  delete process.env.LOOP_CALLS;
  const plugins = (process.env.PYTEST_PLUGINS || '').replace(/,?loop_results/g, '');
  if (plugins) process.env.PYTEST_PLUGINS = plugins;
  else delete process.env.PYTEST_PLUGINS;

  const name = `${runner.name}.${process.pid}`;
  const at = (file) => path.join(calls, name, file);
  fs.mkdirSync(at('.'));
  fs.writeFileSync(at('dir'), process.cwd());
  fs.writeFileSync(at('args'), args.join('\n'));
  fs.appendFileSync(path.join(calls, 'order'), name + '\n');
  mark('begins');

  const files = (process.env.LOOP_TEST_FILES || '').split('|').filter(Boolean).map((file) => path.join(process.env.LOOP_ROOT, file));
  const rest = args.includes('--') ? args.splice(args.indexOf('--')) : [];
  const own = runner(args, at('out'), files);
  process.argv.splice(2, Infinity, ...args, ...rest);
  const finish = (status) => {
    mark('ends');
    fs.writeFileSync(at('status'), String(process.exitCode || status));
    if (own && fs.existsSync(at('out'))) {
      fs.mkdirSync(path.dirname(own), { recursive: true });
      fs.copyFileSync(at('out'), own);
    }
  };
  // jest sets its status in a listener of its own, so ours stays the last.
  process.on('exit', finish);
  process.on('newListener', (event, listener) => {
    if (event === 'exit' && listener !== finish) process.nextTick(() => process.off('exit', finish).on('exit', finish));
  });
}

if (process.env.LOOP_CALLS) watch(process.env.LOOP_CALLS);
