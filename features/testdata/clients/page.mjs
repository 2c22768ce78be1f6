// Takes the page through its main flows in Chromium. With SCREENSHOTS set to a folder, it saves each screen that axe checks.
import assert from 'node:assert/strict';
import {writeFileSync} from 'node:fs';
import {pathToFileURL} from 'node:url';
import axe from 'axe-core';
import {chromium} from 'playwright-core';
import {loop, run, serve, signal, until} from './loop.mjs';

const desktop = {width: 1360, height: 820}, phone = {width: 375, height: 720};
const browser = await chromium.launch({executablePath: process.env.CHROMIUM, env: {PATH: '/usr/bin:/bin', HOME: process.env.HOME}});
let server = await serve();
const faults = [], patience = 120000;

async function open(url, options) {
  const page = await browser.newPage({viewport: desktop, ...options});
  page.setDefaultTimeout(patience);
  page.on('pageerror', error => faults.push(error.stack));
  page.on('dialog', dialog => faults.push('a script ran: ' + dialog.message()));
  page.on('console', line => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
  page.on('request', r => r.url().startsWith(server.url.origin) || r.url().startsWith('file:') || faults.push('it loads ' + r.url()));
  await page.goto(url);
  return page;
}

// inspect has axe look at the page in both themes, one at each width, and finds nothing wider than the window.
async function inspect(page, name) {
  if (!await page.evaluate('Boolean(window.axe)')) await page.evaluate(axe.source);
  const looks = process.env.SCREENSHOTS ? [[phone, 'light'], [desktop, 'dark']] : [];
  for (const [viewport, colorScheme] of [...looks, [phone, 'dark'], [desktop, 'light']]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({colorScheme});
    const {violations} = await page.evaluate('axe.run({preload: false})');
    const where = `${name}-${viewport.width}-${colorScheme}`;
    for (const v of violations) faults.push(`${where}: ${v.id}: ${v.nodes.map(n => n.html + '\n' + n.failureSummary).join('\n')}`);
    if (await page.evaluate('document.documentElement.scrollWidth > innerWidth')) faults.push(`${where} scrolls sideways`);
    if (process.env.SCREENSHOTS) await page.screenshot({path: `${process.env.SCREENSHOTS}/${where}.png`});
  }
}

const shows = (page, selector, text) => page.locator(selector, {hasText: text}).first().waitFor();
const click = (page, role, name) => page.getByRole(role, {name, exact: true}).click();
const node = (page, id) => page.locator(`.node[data-task="${id}"]`);
const enabled = (page, labels) => until(async () => String(await page.locator('.actions button:enabled').allTextContents()) === labels);

// tabTo moves the focus with the Tab key alone.
async function tabTo(page, selector) {
  for (let presses = 0; !await page.evaluate(s => document.activeElement.matches(s), selector); presses++) {
    assert.ok(presses < 60, `Tab does not reach ${selector}`);
    await page.keyboard.press('Tab');
  }
}

// The link signs in, and the page follows a run that begins later.
const page = await open(server.link);
await shows(page, 'header', 'not started');
assert.ok(!page.url().includes('token'));
const first = run();
for (const text of ['Which <b>part</b>?', '<img src=x onerror=alert(1)>', 'gate1']) await shows(page, '.needs', text);
assert.ok(await page.locator('.node.critical').count() >= 3 && await page.locator('.edge.critical').count() >= 2);
await inspect(page, 'graph');
for (const [view, text] of [['Tasks', 'Add part 5'], ['Checkpoints', 'gate1'], ['Timeline', 'Add part 4'], ['Scenarios', 'T1']]) {
  await click(page, 'link', view);
  await shows(page, '.view', text);
  await inspect(page, view.toLowerCase());
}
await click(page, 'link', 'Graph');

// A task's logs are live, and are text.
await node(page, '1').click();
await enabled(page, 'Complete,Cancel');
await click(page, 'link', 'Activity');
await shows(page, '.output', '</pre><script>alert(1)</script> red');
signal('loud');
await shows(page, '.output', 'more output');
await node(page, '4').click();
await enabled(page, '');
for (const [tab, text] of [['Red', '$ sh tests/4.sh'], ['Green', '$ sh tests/4.sh'], ['Diff', '+test -f 4']]) {
  await click(page, 'link', tab);
  await shows(page, `.output[data-key=${tab.toLowerCase()}]`, text);
}
await inspect(page, 'diff');
await click(page, 'link', 'Close');

// By keyboard alone: a command from the list, and an answer.
await tabTo(page, '.node[data-task="2"]');
await page.keyboard.press('Enter');
await shows(page, '.why', 'Which <b>part</b>?');
await tabTo(page, '#say');
await page.keyboard.type('/');
await page.keyboard.press('ArrowDown');
await shows(page, '[role=option][aria-selected=true]', '/status');
await inspect(page, 'commands');
await page.keyboard.press('Enter');
await page.keyboard.press('Enter');
await shows(page, '.notice', 'task 2 is waiting');
await page.keyboard.type('/model huge\n');
await shows(page, '.notice.bad', 'has no models');
assert.equal(await page.inputValue('#say'), '/model huge');
await page.keyboard.press('Control+a');
await page.keyboard.type('The second\n');
await shows(page, '.states', 'landed');
await shows(page, '.thread', 'The second');
assert.ok(await page.evaluate('document.activeElement.id === "say"'));

// A change made elsewhere shows, and sub-tasks link both ways. On a phone, Cancel and Complete ask first.
await node(page, '3').click();
await enabled(page, 'Retry,Complete,Cancel');
loop('send', '3', '/pause all');
loop('send', '3', '/sub-task Look into it');
await shows(page, 'header', 'paused');
await enabled(page, 'Retry,Cancel');
await page.setViewportSize(phone);
await click(page, 'link', '3a Look into it');
await click(page, 'button', 'Cancel');
await click(page, 'button', 'Go back');
await click(page, 'button', 'Cancel');
await inspect(page, 'confirm');
await page.setViewportSize(phone);
await click(page, 'button', 'Cancel task 3a');
await shows(page, '.states', 'cancelled');
await click(page, 'link', '← Parent 3');
loop('send', '3', '/resume all');
await click(page, 'button', 'Complete');
await click(page, 'button', 'Complete task 3');
await shows(page, '.states', 'attested');
await click(page, 'link', 'Close');
await page.setViewportSize(desktop);

// A watcher signs in by hand, sees the same, and can do nothing.
const watcher = await open(server.url.origin + '/#task=gate1');
await watcher.getByLabel('Token').fill('loop_WRONG');
await watcher.keyboard.press('Enter');
await shows(watcher, '[role=alert]', 'unknown');
await inspect(watcher, 'sign-in');
await watcher.getByLabel('Token').fill(loop('token', 'add', 'viewer'));
await watcher.keyboard.press('Enter');
await shows(watcher, '.why', 'It waits for you');
assert.equal(await watcher.locator('.actions button:enabled, #say').count(), 0);
loop('token', 'revoke', 'viewer');
await shows(watcher, '[role=alert]', 'revoked');
await watcher.close();

// An old link does not displace a token that works, and signing out holds for every tab.
const owner = await browser.newContext();
owner.setDefaultTimeout(patience);
const tabs = [await owner.newPage(), await owner.newPage()];
await tabs[0].goto(server.link);
await shows(tabs[0], 'h1', 'calc');
await tabs[1].goto(server.url.origin + '/#token=loop_OLD');
await click(tabs[1], 'button', 'Sign out');
await tabs[0].getByLabel('Token').waitFor();
await owner.close();

// A refusal that comes after its task was left is not lost, and not shown on another.
await node(page, '5').click();
await page.route('**/api/tasks/5', async route => {
  await node(page, '1').click();
  await route.continue();
}, {times: 1});
await page.fill('#say', '/model huge');
await page.press('#say', 'Enter');
await shows(page, 'header [role=alert]', 'has no models');
assert.equal(await page.textContent('.notice'), '');
await page.press('#say', 'Escape');
await page.locator('.task').waitFor({state: 'detached'});

// The page outlives a restart of the server, with what was typed, and catches up.
await node(page, 'gate1').click();
await enabled(page, 'Approve,Reject…,Complete,Cancel');
await page.fill('#say', 'half a thought');
await server.stop();
await shows(page, '.lost', 'cannot be reached');
await enabled(page, '');
signal('go');
assert.equal(await first, 3);
server = await serve(server.url.port);
await shows(page, '.node[data-task="1"]', 'landed');
assert.equal(await page.inputValue('#say'), 'half a thought');
await inspect(page, 'gate');
await click(page, 'button', 'Approve');
await shows(page, '.states', 'approved');
assert.equal(await run(), 0);
await shows(page, 'header', 'finished');
await click(page, 'link', 'Scenarios');
await shows(page, 'td.result', 'passed');
await server.stop();

// The report is the same view without a server, and says the gist without scripts.
const file = pathToFileURL(process.env.SCRATCH + '/status.html');
writeFileSync(file, loop('status', '--format', 'html'));
const report = await open(file.href);
await node(report, '1').click();
await click(report, 'link', 'Activity');
await shows(report, '.output', '</pre><script>alert(1)</script> red');
assert.equal(await report.locator('button, input, #plain').count(), 0);
await inspect(report, 'report');
await shows(await open(file.href, {javaScriptEnabled: false}), '#plain td', '<img src=x onerror=alert(1)>');

await browser.close();
assert.deepEqual(faults, []);
