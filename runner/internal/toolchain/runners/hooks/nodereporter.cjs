// A reporter for Node's own test runner.
'use strict';
const path = require('path');
const { fileURLToPath } = require('url');
const { Report, describe } = require('./call.cjs');

const maxErrorLength = 64 << 10;

const pathOf = (file = '.') => (file.startsWith('file:') ? fileURLToPath(file) : path.resolve(file));

module.exports = async function* (events) {
  const report = new Report();
  const errorsByFile = new Map();
  // These are the test that is being reported and the groups around it, each with the entries of the tests within it.
  const open = [];

  function end(data, failed) {
    const { file } = open[0];
    const error = data.details?.error;
    const why = failed ? describe(error?.cause ?? error) : '';
    const isSkipped = [data.skip, data.todo].some((reason) => reason !== undefined && reason !== false);
    const failsItself = failed && !isSkipped && error?.failureType !== 'subtestsFailed';
    if (data.nesting === 0 && path.resolve(data.name) === file) {
      // Node reports a file under its own name if it has no tests, or fails outside them.
      if (failsItself) report.fail(file, errorsByFile.get(file) || why);
    } else if (data.details?.type !== 'suite' || isSkipped) {
      const entry = report.add(file, open.slice(0, data.nesting + 1).map(({ name }) => name));
      entry.status = failed ? 'failed' : 'passed';
      if (isSkipped) entry.status = 'pending';
      entry.failureMessages.push(why);
      open.slice(0, data.nesting).forEach(({ entries }) => entries.push(entry));
    } else if (failsItself) {
      open[data.nesting].entries.forEach((entry) => entry.failureMessages.push(why));
      report.fail(file, why);
    }
  }

  for await (const { type, data } of events) {
    if (type === 'test:start') {
      open[data.nesting] = { name: data.name, file: pathOf(data.file), entries: [] };
    } else if (type === 'test:stderr') {
      const file = pathOf(data.file);
      errorsByFile.set(file, ((errorsByFile.get(file) || '') + data.message).slice(-maxErrorLength));
    } else if ((type === 'test:pass' || type === 'test:fail') && open[data.nesting]) {
      end(data, type === 'test:fail');
    }
  }
  yield JSON.stringify(report);
};
