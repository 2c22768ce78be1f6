// What is around the views: signing in, the run's progress, and who is needed.

function signIn() {
  return h('main.sign-in', {},
    h('h1', {}, 'loop'),
    h('form', {'data-submit': 'signIn'},
      h('p', {}, 'Open the link that ', h('code', {}, 'loop serve'), ' printed, or give a token from ', h('code', {}, 'loop token add'), '.'),
      h('label', {for: 'token'}, 'Token'),
      h('div.row', {},
        h('input', {id: 'token', name: 'token', type: 'password', autocomplete: 'off', required: true, value: document.getElementById('token')?.value}),
        h('button.primary', {}, 'Sign in')),
      h('p.bad', {role: 'alert'}, app.refusal)));
}

function frame() {
  if (!app.summary) return h('main.sign-in', {}, h('h1', {}, 'loop'), h('p', {role: 'status'}, app.lost ? `${app.lost}. Trying again…` : 'Connecting…'));
  const view = {graph: graphView, tasks: tasksView, checkpoints: checkpointsView, timeline: timelineView, scenarios: scenariosView}[app.at.view];
  return [
    header(),
    h('main.panes', {class: app.at.task && 'with-task'},
      h('div.overview', {},
        needsYou(),
        linkTabs('Views', views, 'view'),
        h('section.view', {'data-key': app.at.view, 'aria-label': views.find(([name]) => name === app.at.view)[1]}, view())),
      app.at.task && taskPane()),
  ];
}

function header() {
  const s = app.summary;
  const figures = [
    s.running > 0 && `${s.running} running`,
    s.started && `${clock((s.ended || now()) - s.started)} elapsed`,
    s.left >= 1000 && `about ${clock(s.left)} left`,
    s.usage,
  ];
  return h('header', {},
    h('div.row.top', {},
      h('h1', {}, s.spec),
      h('span.badge', {class: s.condition.tone, role: 'status'}, s.condition.text),
      h('span.branch.faint', {}, '→ ', s.branch),
      h('span.who.faint', {}, app.source.fixed
        ? `as of ${new Date(s.now).toLocaleString()}`
        : [maySend() ? app.hello.name : `${app.hello.name} (${app.hello.role})`, h('button.quiet', {'data-click': 'signOut'}, 'Sign out')])),
    h('div.row.progress', {},
      h('progress', {max: Math.max(1, s.tasks), value: s.done, 'aria-label': 'Tasks that have ended'}),
      h('strong', {}, `${s.done} of ${s.tasks}`),
      h('span.faint', {}, figures.filter(Boolean).join(' · '))),
    s.note && h('p.note.faint', {}, s.note),
    missedRefusals(),
    h('p.lost', {role: 'alert'}, app.lost && `${app.lost}. This is how it stood at ${timeOfDay(s.now)}; trying again…`));
}

function needsYou() {
  const needy = [...app.nodes.values()].filter(n => n.needs), most = 4;
  return needy.length > 0 && h('section.needs', {'aria-labelledby': 'needs'},
    h('h2', {id: 'needs'}, 'Needs you'),
    h('ul', {}, needy.slice(0, most).map(n => h('li', {'data-key': n.id}, h('a', {href: href({task: n.id, tab: 'task'})}, `${n.id} ${n.title}`), ' ', h('span', {}, n.needs)))),
    needy.length > most && h('a.rest', {href: href({view: 'tasks'})}, `and ${needy.length - most} more`));
}

function linkTabs(label, all, key) {
  return h('nav.tabs', {'aria-label': label}, all.map(([name, text]) => h('a', {href: href({[key]: name}), 'aria-current': app.at[key] === name && 'page'}, text)));
}

function taskLink(name, node, attributes, ...children) {
  return h(name, {href: href({task: node.id}), 'data-key': node.id, 'data-task': node.id, 'aria-current': node.id === app.at.task && 'true', ...attributes}, children);
}

// idLinks links to each task that the plan has.
function idLinks(ids) {
  return (ids ?? []).map((id, i) => [i > 0 && ', ', app.nodes.has(id) ? h('a', {href: href({task: id, tab: 'task'})}, id) : id]);
}

function titleOf(node) {
  return node.mark ? `${node.mark} ${node.title}` : node.title;
}
