// Has mocha record a run, beside whatever reporter the project uses.
'use strict';
const fs = require('fs');
const path = require('path');
const { drop, begin, atExit, wantedFiles, isWithin, isMeasured, Report, describe } = require('./call.cjs');

// selection returns whether a file's tests are to run. All are if none is wanted, as where the tests are compiled first.
function selection(files) {
  const wanted = isMeasured() ? [] : wantedFiles();
  const isWanted = (file) => wanted.some((folder) => isWithin(folder, path.resolve(file)));
  return files.some(isWanted) ? isWanted : () => true;
}

// load goes on past a file that does not load. It loads even those whose tests are not to run, since they may set up for the others.
async function load(mocha, loadFiles, report) {
  const { files, suite: root } = mocha;
  const isSelected = selection(files);
  const broken = new Set();
  for (const file of files) {
    mocha.files = [file];
    try {
      await loadFiles();
    } catch (error) {
      broken.add(file);
      if (isSelected(file)) {
        console.error(`${file}\n${describe(error)}`);
        report.fail(file, describe(error));
      }
      // An error within describe() leaves that group open, and the next file's would go into it.
      mocha.ui(mocha.options.ui);
    }
  }
  mocha.files = files;
  const stays = ({ file }) => !file || (isSelected(file) && !broken.has(file));
  root.suites = root.suites.filter(stays);
  root.tests = root.tests.filter(stays);
}

function listen(mocha, runner, report) {
  const entries = new Map();
  const entryOf = (test) => {
    if (!entries.has(test)) entries.set(test, report.add(test.file, test.titlePath()));
    return entries.get(test);
  };
  const end = (test, status, error) => {
    const entry = entryOf(test.retriedTest?.() || test);
    if (entry.status !== 'failed') entry.status = status;
    if (error) entry.failureMessages.push(describe(error));
  };
  const { grep, invert } = mocha.options;
  const awaitsItsTurn = (test) => !entryOf(test).status && !test.isPending() && (!grep || grep.test(test.fullTitle()) !== Boolean(invert));

  // Tests of one title are told apart by the order in which they are written.
  mocha.suite.eachTest(entryOf);
  runner.on('pass', (test) => end(test, 'passed'));
  runner.on('pending', (test) => end(test, 'pending'));
  runner.on('fail', (failed, error) => {
    if (failed.type === 'test' && failed.file) return end(failed, 'failed', error);
    const keptFromRunning = [];
    if (failed.type === 'hook') failed.parent?.eachTest?.((test) => awaitsItsTurn(test) && keptFromRunning.push(test));
    keptFromRunning.forEach((test) => end(test, 'failed', error));
    const file = failed.file || failed.parent?.file;
    if (keptFromRunning.length) return;
    if (file) report.fail(file, describe(error));
    else report.outsideFiles = describe(error);
  });
}

function record(mocha) {
  const at = begin('mocha', []);
  const report = new Report();
  let isRunning = false;
  atExit(at, (status) => {
    fs.writeFileSync(at('out'), JSON.stringify(report));
    if (!isRunning) fs.writeFileSync(at('status'), status);
  });

  const { loadFilesAsync, run } = Object.getPrototypeOf(mocha);
  mocha.loadFilesAsync = (...args) => {
    mocha.options.forbidOnly = true;
    return load(mocha, () => loadFilesAsync.apply(mocha, args), report);
  };
  mocha.run = (done) => {
    if (mocha.options.parallel) mocha.files = mocha.files.filter(selection(mocha.files));
    const unloaded = report.files.size;
    isRunning = true;
    const runner = run.call(mocha, (failures) => {
      isRunning = false;
      done?.(failures + unloaded);
    });
    listen(mocha, runner, report);
    return runner;
  };
}

// watch is for a process that runs mocha's command line. That may only start another, so the run begins where a Mocha is made.
module.exports = function watch(home) {
  const args = process.argv.slice(2);
  drop(args, '--watch', '-w', '--bail', '-b');
  process.argv.splice(2, Infinity, ...args);

  const main = ['lib/mocha.cjs', 'lib/mocha.js'].map((file) => path.join(home, file)).find(fs.existsSync);
  const { prototype } = require(main);
  const { ui } = prototype;
  prototype.ui = function (...values) {
    if (process.env.LOOP_CALLS) {
      this.options.bail = false;
      this.suite.bail(false);
      record(this);
    }
    return ui.apply(this, values);
  };
};
