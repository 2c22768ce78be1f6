// The pane of one task.

const actions = [
  {command: 'approve', label: 'Approve', primary: true},
  {command: 'reject', label: 'Reject…'},
  {command: 'retry', label: 'Retry'},
  {command: 'complete', label: 'Complete', question: name => `Complete ${name} on your word? It is ticked without proof, and none of its unlanded work lands.`},
  {command: 'cancel', label: 'Cancel', question: name => `Cancel ${name}? Its turn is ended, and ${app.detail.parent ? 'its parent goes on without it' : 'what depends on it is held'}.`},
];

function taskPane() {
  const node = app.nodes.get(app.at.task);
  const d = app.detail?.id === node?.id && app.detail;
  return h('section.task', {'data-key': 'task ' + app.at.task, 'aria-labelledby': 'task-title'},
    h('div.row.head', {},
      h('h2', {id: 'task-title', tabindex: -1}, node ? [h('span.id', {}, node.id), ' ', titleOf(node)] : `There is no task ${app.at.task}`),
      h('a.close', {href: href({task: ''})}, 'Close')),
    node && [
      h('p.row.states', {},
        h('span.badge', {class: node.standing.tone}, node.standing.text), words(node.remark),
        d?.parent && h('a.parent', {href: href({task: d.parent, tab: 'task'})}, `← Parent ${d.parent}`)),
      !app.source.fixed && buttons(d),
      linkTabs('Pages of the task', tabs, 'tab'),
      app.at.tab === 'task' ? scroller('div.about', 'About the task', d && about(d)) : output(d),
      !app.source.fixed && composer(node),
    ]);
}

function buttons(d) {
  const barred = command => !maySend() ? 'A watcher can only read' : app.lost || (d ? d.barred[command] : 'Loading');
  return h('div.row.actions', {role: 'group', 'aria-label': 'Actions'}, actions.map(({command, label, primary}) => h('button', {
    class: primary && 'primary', 'data-key': command, 'data-click': 'act', disabled: Boolean(barred(command) || composing.sending), title: barred(command) || null,
  }, label)));
}

async function act(_, button) {
  const action = actions.find(a => a.command === button.dataset.key), node = app.nodes.get(app.at.task);
  if (action.command === 'reject') return setDraft('/reject ' + draft().replace(/^\/\S*\s*/, ''));
  if (action.question && !await confirmed(action.question(node.name), `${action.label} ${node.name}`)) return;
  document.getElementById('task-title')?.focus(); // the button is about to be disabled
  await send(node.id, '/' + action.command);
}

function confirmed(question, yes) {
  const dialog = h('dialog', {'aria-labelledby': 'question'},
    h('p', {id: 'question'}, question),
    h('div.row', {}, h('button', {value: ''}, 'Go back'), h('button.primary', {value: 'yes'}, yes)));
  dialog.addEventListener('click', event => event.target.nodeName === 'BUTTON' && dialog.close(event.target.value));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise(answer => dialog.addEventListener('close', () => {
    dialog.remove();
    answer(dialog.returnValue === 'yes');
  }));
}

function about(d) {
  const subTask = id => app.nodes.has(id) && h('li', {}, h('a', {href: href({task: id})}, `${id} ${app.nodes.get(id).title}`), ' ', words(app.nodes.get(id).standing));
  const said = line => h('li', {class: {loop: 'faint', agent: 'alert'}[line.from]},
    h('strong', {}, line.from), ' ', h('time.faint', {}, timeOfDay(line.time)), h('div.prose', {}, line.text));
  return [
    words(d.why, 'p.why.prose'),
    h('p.facts.faint', {}, d.facts.join(' · '), d.dependsOn && [' · after ', idLinks(d.dependsOn)]),
    d.goal && h('p.goal.prose', {}, d.goal),
    h('p.text.prose', {}, d.text),
    d.denials && [h('h3', {}, 'Denied'), h('ul', {}, d.denials.map(denial => words(denial, 'li.prose')))],
    d.deferrals && [h('h3', {}, 'Began too soon'), h('ul', {}, d.deferrals.map(deferral => words(deferral, 'li.prose')))],
    d.notes && [h('h3', {}, "Its agent's notes, unchecked"), h('p.prose', {}, d.notes)],
    d.rows && [h('h3', {}, 'Testing plan'), h('ul', {}, d.rows.map(row => words(row, 'li')))],
    d.subTasks && [h('h3', {}, 'Sub-tasks'), h('ul', {}, d.subTasks.map(subTask))],
    d.thread && [h('h3', {}, 'Conversation'), h('ul.thread', {}, d.thread.map(said))],
  ];
}

const diffTones = [['diff ', 'strong'], ['+', 'good'], ['-', 'bad'], ['@@', 'busy']];
const logTones = [['── ', 'strong'], ['refused: ', 'bad'], ['$ ', 'busy']];

function output(d) {
  const {tab} = app.at, text = d ? d.outputs[tab] : undefined;
  const runs = []; // of lines in one tone
  for (const line of text ? text.split('\n') : []) {
    const tone = (tab === 'diff' ? diffTones : logTones).find(([start]) => line.startsWith(start))?.[1];
    if (runs.length && runs.at(-1).tone === tone) runs.at(-1).text += line + '\n';
    else runs.push({tone, text: line + '\n'});
  }
  const empty = text === '' ? 'Nothing yet.' : d && app.source.fixed ? 'This report had no more room.' : 'Loading…';
  const pre = scroller(tab === 'diff' ? 'pre.output' : 'pre.output.log', `The ${tab} output`, runs.length ? runs.map(run => words(run)) : h('span.faint', {}, empty));
  pre.dataset.key = tab;
  return pre;
}
