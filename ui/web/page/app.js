// The page's state, its address, and what changes them. Every change ends in render, which draws all from the state.

const app = {
  at: null, // see place
  source: null,
  refusal: '', // why the last token did not do
  lost: '', // why the server cannot be heard
  hello: null, summary: null, skew: 0, nodes: new Map(),
  detail: null, matrix: null, proved: null,
  search: '', most: 0,
};

const views = [['graph', 'Graph'], ['tasks', 'Tasks'], ['checkpoints', 'Checkpoints'], ['timeline', 'Timeline'], ['scenarios', 'Scenarios']];
const tabs = [['task', 'Task'], ['activity', 'Activity'], ['red', 'Red'], ['green', 'Green'], ['diff', 'Diff']];

// place reads what is shown from the address, so that a link, a reload and the back button all work.
function place() {
  const given = new URLSearchParams(location.hash.slice(1));
  const among = (all, key) => (all.find(([name]) => name === given.get(key)) ?? all[0])[0];
  return {view: among(views, 'view'), task: given.get('task') ?? '', tab: among(tabs, 'tab')};
}

function href(changes) {
  const to = {...app.at, ...changes};
  return '#' + new URLSearchParams(to.task ? to : {view: to.view});
}

function now() {
  const s = app.summary;
  return app.source.fixed || app.lost ? s.now : Date.now() + app.skew;
}

function maySend() {
  return app.hello?.role === 'participant';
}

function render() {
  const log = () => document.querySelector('.log');
  const before = log();
  const atEnd = !before || before.scrollHeight - before.scrollTop - before.clientHeight < 30;
  patch(document.getElementById('app'), h('div', {}, app.source ? frame() : signIn()));
  if (log() && (atEnd || log() !== before)) log().scrollTop = log().scrollHeight;
  const needy = [...app.nodes.values()].filter(n => n.needs).length;
  document.title = (needy ? `(${needy}) ` : '') + (app.summary ? `${app.summary.spec} · ` : '') + 'loop';
}

function receive(update) {
  if (app.summary && app.summary.spec !== update.summary.spec) forgetSpec();
  Object.assign(app, {lost: '', hello: update.hello ?? app.hello, summary: update.summary, skew: update.summary.now - Date.now()});
  if (update.order) app.nodes = new Map();
  for (const node of update.nodes ?? []) app.nodes.set(node.id, node);
  if (update.hello) keptToken.set(app.source.token); // only now, or an old link would displace one that works
  render();
  refresh(Boolean(update.order));
}

// forgetSpec drops all that was meant for its tasks, since those of the next have the same ids.
function forgetSpec() {
  document.querySelector('dialog')?.close();
  composing.drafts.clear();
  composing.notices.clear();
  Object.assign(app, {detail: null, matrix: null, proved: null});
  history.replaceState(null, '', href({task: ''}));
  app.at = place();
}

function connect(token) {
  app.source?.close();
  Object.assign(app, {source: token ? serverSource(token) : null, lost: '', hello: null, summary: null, nodes: new Map(), detail: null, matrix: null, proved: null});
  app.source?.follow(receive, error => {
    if (error?.status === 401) {
      if (keptToken.get() === token) keptToken.set('');
      app.refusal = keptToken.get() ? '' : 'That token is unknown, or has been revoked.';
      connect(keptToken.get());
    } else {
      app.lost = error instanceof Refusal ? error.message : 'The server cannot be reached';
      render();
    }
  });
  render();
}

// oneAtATime returns what calls work, or if that is under way, has it called once more afterwards.
function oneAtATime(work) {
  let busy = false, again = false;
  return async () => {
    again = true;
    if (busy) return;
    for (busy = true; again;) {
      again = false;
      await work().catch(() => {}); // the stream tells of a server that is away
    }
    busy = false;
  };
}

const fetchDetail = oneAtATime(async () => {
  const {source, at} = app;
  if (!app.nodes.has(at.task)) return;
  const detail = await source.detail(at.task, at.tab);
  if (source !== app.source) return;
  app.detail = detail;
  render();
});

const fetchMatrix = oneAtATime(async () => {
  const {source, summary} = app;
  if (app.at.view !== 'scenarios' || !summary || app.proved === summary.proved) return;
  const matrix = await source.matrix();
  if (source !== app.source) return;
  Object.assign(app, {matrix, proved: summary.proved});
  render();
});

const refreshing = {timer: 0, last: 0};

// refresh fetches what the stream does not carry: at once for a person who has just acted, and else at most once a second.
function refresh(atOnce) {
  if (refreshing.timer && !atOnce) return;
  clearTimeout(refreshing.timer);
  refreshing.timer = setTimeout(() => {
    Object.assign(refreshing, {timer: 0, last: Date.now()});
    fetchDetail();
    fetchMatrix();
  }, atOnce ? 0 : refreshing.last + 1000 - Date.now());
}

// arrive follows the address. A token in it is taken out at once, so that it stays in no history and no bookmark.
function arrive() {
  const given = new URLSearchParams(location.hash.slice(1)), token = given.get('token');
  if (token) {
    given.delete('token');
    history.replaceState(null, '', location.pathname + (given.size ? '#' + given : ''));
  }
  const was = app.at;
  app.at = place();
  if (token && !app.source?.fixed) connect(token);
  if (was?.task !== app.at.task) Object.assign(composing, {listing: false, active: -1});
  render();
  refresh(true);
  if (was && was.task !== app.at.task) {
    const opener = [...document.querySelectorAll('main [data-task]')].find(link => link.dataset.task === was.task);
    (app.at.task ? document.getElementById('task-title') : opener)?.focus();
  }
}

// Elements name what handles their events, since patch would not carry a listener over.
const handlers = {
  signIn(event) {
    event.preventDefault();
    const typed = event.target.elements.token.value.trim().replace(/^.*#token=/, '');
    app.refusal = /^[!-~]+$/.test(typed) ? '' : 'That is no token.';
    connect(app.refusal ? '' : typed);
  },
  signOut() {
    keptToken.set('');
    connect('');
  },
  search(event) {
    Object.assign(app, {search: event.target.value, most: 0});
    render();
  },
  more() {
    app.most += rowsAtOnce;
    render();
  },
  type: typeText, key: composerKey, leave: closeList, pick: pickOption, list: openList, submit: submitText, act,
};

function main() {
  document.getElementById('plain')?.remove();
  for (const type of ['click', 'input', 'submit', 'keydown', 'focusout']) {
    document.addEventListener(type, event => {
      const target = event.target.closest?.(`[data-${type}]`);
      if (target) handlers[target.dataset[type]](event, target);
    });
  }
  document.addEventListener('mousedown', event => event.target.closest('[role=listbox]') && event.preventDefault()); // the focus stays in the text
  document.addEventListener('keydown', event => {
    if (event.key === 'Escape' && !event.defaultPrevented && app.at.task && !event.target.closest('dialog, .search')) location.hash = href({task: ''});
  });
  addEventListener('hashchange', arrive);
  addEventListener('resize', render);
  const report = document.getElementById('report');
  if (report) {
    app.source = reportSource(JSON.parse(report.textContent));
    arrive();
    app.source.follow(receive);
    return;
  }
  arrive();
  if (!app.source) connect(keptToken.get());
  addEventListener('storage', () => keptToken.get() || connect('')); // another tab has signed out
  setInterval(() => { // clocks and logs go on between events
    if (app.summary?.live && !app.lost && !document.hidden) {
      render();
      refresh();
    }
  }, 1000);
}
