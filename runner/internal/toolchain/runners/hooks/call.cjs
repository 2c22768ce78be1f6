// What the hooks for JavaScript's test runners share.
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

// mark tells loop which part of the output is a runner's. A program that reads one stream alone is not troubled with that.
function mark(word) {
  // After a plain stat of a pipe, Node stops following links as it resolves the next module.
  const [out, err] = [1, 2].map((fd) => fs.fstatSync(fd, { bigint: true }));
  if (out.dev === err.dev && out.ino === err.ino) process.stdout.write(`${process.env.LOOP_MARK} ${word}\n`);
}

// begin records the start of a run in a folder under $LOOP_CALLS, and returns a function that gives the path of a file there.
function begin(runner, args) {
  const calls = process.env.LOOP_CALLS;
  // What the tests themselves run is no result of the project's.
  delete process.env.LOOP_CALLS;
  const plugins = (process.env.PYTEST_PLUGINS || '').replace(/,?loop_results/g, '');
  if (plugins) process.env.PYTEST_PLUGINS = plugins;
  else delete process.env.PYTEST_PLUGINS;

  const name = `${runner}.${process.pid}`;
  const at = (file) => path.join(calls, name, file);
  fs.mkdirSync(at('.'));
  fs.writeFileSync(at('dir'), process.cwd());
  fs.writeFileSync(at('args'), args.join('\n'));
  fs.appendFileSync(path.join(calls, 'order'), name + '\n');
  mark('begins');
  return at;
}

// atExit calls finish with the exit status. Runners set that in a listener of their own, so this one stays the last.
// With LOOP_GO_ON, a failure that finish puts on record does not keep the command's later steps from running.
function atExit(at, finish) {
  const last = (status) => {
    mark('ends');
    finish(String(process.exitCode || status));
    if (process.env.LOOP_GO_ON && fs.existsSync(at('status'))) process.exitCode = 0;
  };
  process.on('exit', last);
  process.on('newListener', (event, listener) => {
    if (event === 'exit' && listener !== last) process.nextTick(() => process.off('exit', last).on('exit', last));
  });
}

const wantedFiles = () => (process.env.LOOP_TEST_FILES || '').split('|').filter(Boolean).map((file) => path.join(process.env.LOOP_ROOT, file));

const isWithin = (folder, file) => (file + path.sep).startsWith(folder + path.sep);

// A part of the tests cannot reach a threshold that nyc or c8 holds them to.
const isMeasured = () => Boolean(process.env.NYC_CONFIG || process.env.NODE_V8_COVERAGE);

// A Report gathers results in the form of jest's JSON.
class Report {
  constructor() {
    this.files = new Map();
    this.outsideFiles = ''; // A failure that belongs to no file, such as a root hook's.
  }

  file(name) {
    if (!this.files.has(name)) this.files.set(name, { name, status: 'passed', message: '', assertionResults: [] });
    return this.files.get(name);
  }

  // add returns the entry of a test, which counts once it has a status.
  add(file, titles) {
    const entry = { ancestorTitles: titles.slice(0, -1), title: titles[titles.length - 1], failureMessages: [] };
    this.file(file).assertionResults.push(entry);
    return entry;
  }

  // fail records a failure that is no test's.
  fail(name, message) {
    const file = this.file(name);
    file.status = 'failed';
    file.message += message + '\n';
  }

  toJSON() {
    const ended = (file) => ({ ...file, assertionResults: file.assertionResults.filter((entry) => entry.status) });
    return { testResults: [...this.files.values()].map(ended), outsideFiles: this.outsideFiles };
  }
}

function describe(error) {
  const { stack, message } = Object(error);
  const text = String(stack || message || error);
  return message && !text.includes(message) ? `${message}\n${text}` : text;
}

module.exports = { take, drop, begin, atExit, wantedFiles, isWithin, isMeasured, Report, describe };
