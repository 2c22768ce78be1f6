// The line in which a person talks to a task: a combobox, whose list has the commands.

const composing = {drafts: new Map(), notices: new Map(), listing: false, active: -1, sending: false};

function draft() {
  return composing.drafts.get(app.at.task) ?? '';
}

function setDraft(text) {
  composing.drafts.set(app.at.task, text);
  Object.assign(composing, {listing: true, active: -1});
  render();
  document.getElementById('say').focus();
}

// options are the commands that the text so far may become.
function options() {
  const typed = /^\/(\S*)$/.exec(draft());
  return composing.listing && typed ? app.hello.commands.filter(c => c.name.startsWith(typed[1])) : [];
}

function composer(node) {
  if (!maySend()) return h('p.composer.faint', {}, 'A watcher’s token can only read.');
  const listed = options(), {active} = composing, notice = composing.notices.get(node.id);
  const known = app.hello.commands.find(c => draft().startsWith(`/${c.name} `));
  const option = (c, i) => h('li', {id: 'command-' + c.name, role: 'option', 'aria-selected': String(i === active), 'data-click': 'pick', 'data-key': c.name},
    h('code', {}, `/${c.name} ${c.args}`.trim()), ' ', h('span', {}, c.summary));
  return h('form.composer', {'data-submit': 'submit'},
    h('ul.options', {id: 'commands', role: 'listbox', 'aria-label': 'Commands', tabindex: -1, hidden: !listed.length}, listed.map(option)),
    h('p.notice', {role: 'status', class: notice?.tone}, notice?.text),
    h('div.row', {},
      h('button.slash', {type: 'button', 'aria-label': 'List the commands', 'data-click': 'list', disabled: !/^(\/\S*)?$/.test(draft())}, '/'),
      h('input', {
        id: 'say', role: 'combobox', 'aria-label': `Message or command for ${node.name}`, 'aria-controls': 'commands', 'aria-autocomplete': 'list',
        'aria-expanded': String(listed.length > 0), 'aria-activedescendant': listed[active] && 'command-' + listed[active].name, 'aria-describedby': 'hint',
        autocomplete: 'off', enterkeyhint: 'send', placeholder: 'Message or /command', value: draft(),
        'data-input': 'type', 'data-keydown': 'key', 'data-focusout': 'leave',
      }),
      h('button.primary', {}, 'Send')),
    h('p.hint.faint', {id: 'hint'}, known && `/${known.name} ${known.args}`.trim() + `: ${known.summary}`));
}

function typeText(event) {
  setDraft(event.target.value);
}

function openList() {
  setDraft('/');
}

function closeList() {
  if (!options().length) return;
  composing.listing = false;
  setTimeout(render); // the focus may be leaving because of a render
}

function pickOption(_, option) {
  setDraft(`/${option.dataset.key} `);
}

function composerKey(event) {
  if (event.isComposing) return;
  const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
  if (step) composing.listing = true;
  const listed = options(), chosen = listed[composing.active] ?? (listed.length === 1 && draft() !== '/' + listed[0].name && listed[0]);
  if (step && listed.length) composing.active = (Math.max(composing.active, step < 0 ? 0 : -1) + step + listed.length) % listed.length;
  else if (chosen && (event.key === 'Enter' || event.key === 'Tab' && !event.shiftKey)) setDraft(`/${chosen.name} `);
  else if (listed.length && event.key === 'Escape') Object.assign(composing, {listing: false, active: -1});
  else return;
  event.preventDefault();
  render();
  document.querySelector('[role=option][aria-selected=true]')?.scrollIntoView({block: 'nearest'});
}

// submitText keeps the text until the run has taken it. The start of a command's name is not sent: it would reach the agent as a message.
async function submitText(event) {
  event.preventDefault();
  const {task} = app.at, text = draft(), listed = options();
  if (!text.trim() || composing.sending || listed.length && !listed.some(c => text === '/' + c.name)) return;
  composing.listing = false;
  if (await send(task, text) && composing.drafts.get(task) === text) composing.drafts.delete(task);
  render();
}

// send reports whether the run has an input. Its answer stays with the task until the next.
async function send(task, text) {
  composing.sending = true;
  composing.notices.set(task, {tone: 'faint', text: 'Sending…'});
  render();
  const notice = await app.source.send(app.summary.spec, task, text).then(
    ({reply, queued}) => ({tone: queued ? 'alert' : 'good', text: queued ?? reply}),
    error => ({tone: 'bad', text: error instanceof Refusal ? error.message : 'The server did not answer. See the conversation before you send this again.'}));
  composing.sending = false;
  composing.notices.set(task, {...notice, missed: notice.tone === 'bad' && app.at.task !== task});
  render();
  refresh(true);
  return notice.tone !== 'bad';
}

// missedRefusals are those that came after their task was left, until it is opened again.
function missedRefusals() {
  const open = composing.notices.get(app.at.task);
  if (open) open.missed = false;
  return [...composing.notices].filter(([, notice]) => notice.missed).map(([task, notice]) => h('p.bad', {role: 'alert'}, idLinks([task]), ': ', notice.text));
}
