// A source is where the run comes from: a server, or the report that the page is part of.

function reportSource(report) {
  const details = new Map((report.details ?? []).map(d => [d.id, d]));
  return {
    fixed: true,
    follow: receive => receive(report.run),
    detail: async id => details.get(id),
    matrix: async () => report.matrix,
  };
}

// The token is kept where only this origin's scripts can read it, and is never a cookie: no other site can make use of it.
const keptToken = {
  get() {
    try { return localStorage.getItem('loop-token') ?? ''; } catch { return ''; }
  },
  set(token) {
    try {
      if (token) localStorage.setItem('loop-token', token);
      else localStorage.removeItem('loop-token');
    } catch { /* it then lasts until the page is closed */ }
  },
};

class Refusal extends Error {
  constructor(response, message) {
    super(message);
    this.status = response.status;
    this.wait = 1000 * Number(response.headers.get('Retry-After'));
  }
}

const longestSilence = 15000;

function serverSource(token) {
  const closed = new AbortController();
  const call = async (path, options) => {
    const response = await fetch(path, {...options, headers: {Authorization: 'Bearer ' + token}});
    if (!response.ok) throw new Refusal(response, (await response.json().catch(() => ({}))).error ?? `the server answers ${response.status}`);
    return response;
  };
  const json = async (path, options) => (await call(path, {signal: AbortSignal.timeout(60000), ...options})).json();
  const task = id => 'api/tasks/' + encodeURIComponent(id);

  // listen ends when the stream does, when it falls silent, or when the page is hidden: a browser has few connections for one server.
  async function listen(receive) {
    const over = new AbortController();
    const hangUp = () => over.abort();
    let silence = setTimeout(hangUp, longestSilence);
    closed.signal.addEventListener('abort', hangUp, {signal: over.signal});
    document.addEventListener('visibilitychange', () => document.hidden && hangUp(), {signal: over.signal});
    try {
      const reader = (await call('api/run', {signal: over.signal})).body.pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = '', chunk; !(chunk = await reader.read()).done;) {
        clearTimeout(silence);
        silence = setTimeout(hangUp, longestSilence);
        const events = (rest + chunk.value).split('\n\n');
        rest = events.pop();
        for (const event of events) receive(JSON.parse(event.slice('data: '.length)));
      }
    } finally {
      clearTimeout(silence);
      hangUp();
    }
  }

  async function follow(receive, lost) {
    for (let pause = 250; !closed.signal.aborted; pause = Math.min(2 * pause, 5000)) {
      const error = await listen(update => { pause = 250; receive(update); }).catch(e => e);
      if (closed.signal.aborted) return;
      if (document.hidden && !(error instanceof Refusal)) {
        await new Promise(shown => document.addEventListener('visibilitychange', shown, {once: true}));
        continue;
      }
      lost(error);
      await new Promise(later => setTimeout(later, Math.max(pause, error?.wait || 0)));
    }
  }

  return {
    token,
    follow,
    close: () => closed.abort(),
    detail: (id, tab) => json(`${task(id)}?tab=${tab}`),
    matrix: () => json('api/matrix'),
    send: (spec, id, text) => json(task(id), {method: 'POST', body: JSON.stringify({spec, text})}),
  };
}
