// The views that are rows: tasks, checkpoints, the timeline and the scenario matrix.

const rowsAtOnce = 200;

// some draws the first items, and a button for more.
function some(items, draw) {
  const shown = items.slice(0, rowsAtOnce + app.most);
  return [draw(shown), shown.length < items.length && h('button.more', {'data-click': 'more'}, `Show more (${items.length - shown.length} left)`)];
}

function nothing(text) {
  return h('p.nothing.faint', {}, text);
}

function worked(node) {
  return node.spans.filter(s => !s.phase).reduce((sum, s) => sum + (s.to || now()) - s.from, 0);
}

function rows(nodes, headingOf) {
  const idWidth = shown => `--id: ${Math.min(12, shown.reduce((most, n) => Math.max(most, n.id.length), 1)) + 1}ch`;
  return some(nodes, shown => h('ul.rows', {style: idWidth(shown)}, shown.map((n, i) => h('li', {'data-key': n.id},
    headingOf(n) && (i === 0 || headingOf(n) !== headingOf(shown[i - 1])) && h('h2', {}, headingOf(n)),
    taskLink('a.line', n, {},
      h('span.id', {}, n.id), ' ', h('span.title', {}, titleOf(n)), ' ',
      h('span.standing', {}, words(n.standing)), ' ', h('span.remark', {}, words(n.remark)), ' ',
      h('span.time.faint', {}, n.spans && clock(worked(n))))))));
}

function tasksView() {
  const sought = app.search.trim().toLowerCase();
  const found = [...app.nodes.values()].filter(n => `${n.id} ${n.title} ${n.group ?? ''} ${n.standing.text}`.toLowerCase().includes(sought));
  const needy = found.filter(n => n.needs);
  return [
    h('input.search', {type: 'search', 'aria-label': 'Find a task', placeholder: 'Find a task, by its words or its state', value: app.search, 'data-input': 'search'}),
    found.length ? rows([...needy, ...found.filter(n => !n.needs)], n => n.needs ? 'Needs you' : n.group || (needy.length > 0 && 'Tasks')) : nothing('No task to show.'),
  ];
}

function checkpointsView() {
  const found = [...app.nodes.values()].filter(n => n.mark);
  return found.length ? rows(found, () => '') : nothing('This plan has no checkpoints, gates or reviews.');
}

const phases = [['red', 'red'], ['green', 'green'], ['fix', 'fix'], ['review', 'review'], ['', 'testing and landing']];

function timelineView() {
  const from = app.summary.from, end = s => s.to || now();
  const nodes = [...app.nodes.values()].filter(n => n.spans?.some(s => end(s) >= from)).sort((a, b) => a.spans[0].from - b.spans[0].from);
  if (!nodes.length) return nothing('No task has begun.');
  const to = nodes.reduce((latest, n) => Math.max(latest, ...n.spans.map(end)), from + 1);
  const percent = time => 100 * (Math.max(time, from) - from) / (to - from);
  const bar = s => end(s) >= from && h('span.span', {class: 'phase-' + s.phase, style: `left: ${percent(s.from)}%; width: ${percent(end(s)) - percent(s.from)}%`});
  const told = n => n.spans.filter(s => s.phase).map(s => `${s.phase} ${clock(end(s) - s.from)}`).concat(`in all ${clock(worked(n))}`).join(', ');
  return [
    h('p.legend.faint', {}, phases.map(([phase, text]) => h('span', {}, h('span.swatch', {class: 'phase-' + phase}), text))),
    some(nodes, shown => h('ul.rows', {}, shown.map(n => h('li', {'data-key': n.id}, taskLink('a.lane', n, {},
      h('span.title', {}, h('span.id', {}, n.id), ' ', titleOf(n)),
      h('span.bar', {role: 'img', 'aria-label': told(n), title: told(n)}, n.spans.map(bar))))))),
    h('p.axis.faint', {}, h('span', {}, timeOfDay(from)), h('span', {}, timeOfDay(to))),
  ];
}

function scenariosView() {
  const m = app.matrix;
  if (!m?.entries) return nothing(m?.summary ?? 'Tracing the scenarios…');
  const row = e => h('tr', {},
    h('td', {}, e.requirements?.join(', ')),
    h('td.result', {}, words(e.result)),
    h('td.scenario', {}, e.title, e.places && h('div.places.faint', {}, e.places)),
    h('td', {}, e.rows?.join(', ')),
    h('td', {}, idLinks(e.tasks)));
  return [
    h('p.legend.faint', {}, m.summary),
    some(m.entries, shown => scroller('div', 'The scenario matrix', h('table', {},
      h('thead', {}, h('tr', {}, ['Requirement', 'Result', 'Scenario or case', 'Row', 'Task'].map(name => h('th', {scope: 'col'}, name)))),
      h('tbody', {}, shown.map(row))))),
  ];
}
