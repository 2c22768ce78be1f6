// Drives a run with the official A2A client alone.
import assert from 'node:assert/strict';
import {randomUUID} from 'node:crypto';
import {Role, TaskState} from '@a2a-js/sdk';
import {ClientFactory} from '@a2a-js/sdk/client';
import {loop, run, serve, signal, until} from './loop.mjs';

const {TASK_STATE_SUBMITTED: submitted, TASK_STATE_WORKING: working, TASK_STATE_INPUT_REQUIRED: inputRequired, TASK_STATE_COMPLETED: completed} = TaskState;
const statusURI = 'urn:loop:a2a:status:v1';
const as = token => ({serviceParameters: {Authorization: 'Bearer ' + token}});
const bot = as(loop('token', 'add', 'bot', '--role', 'participant')), viewer = as(loop('token', 'add', 'viewer'));

const server = await serve();
const client = await new ClientFactory().createFromUrl(server.url.origin);
const get = id => client.getTask({id}, viewer);
const textOf = message => message.parts[0].content.value;
const request = (taskId, value, configuration) => ({
  configuration, message: {messageId: randomUUID(), taskId, role: Role.ROLE_USER, parts: [{content: {$case: typeof value === 'string' ? 'text' : 'data', value}}]},
});
const send = (...args) => client.sendMessage(request(...args), bot);
const all = async stream => {
  const events = [];
  for await (const {payload} of stream) events.push(payload);
  return events;
};

const {extensions} = (await client.getAgentCard()).capabilities;
assert.deepEqual(extensions.map(e => [e.uri, e.required, e.params.schema.$id]), [statusURI, 'urn:loop:a2a:commands:v1'].map(uri => [uri, false, uri]));
assert.ok(extensions[1].params.commands.some(c => c.name === 'sub-task'));
await assert.rejects(client.getTask({id: '1'}), /401/);
await assert.rejects(client.getTask({id: '9'}, viewer), /there is no task/);
assert.equal((await get('1')).status.state, submitted);

// A subscription outlasts one run, and hears the next.
const last = all(client.resubscribeTask({id: '5'}, viewer));
const first = run();
await until(async () => (await client.listTasks({status: inputRequired}, viewer)).totalSize === 3);
const waiting = await Promise.all(['2', '3', 'gate1'].map(get));
assert.deepEqual(waiting.map(t => t.metadata[statusURI].sub_state), ['awaiting-answer', 'blocked', 'awaiting-approval']);
assert.equal(textOf(waiting[0].status.message), 'Which <b>part</b>?');

const listed = [];
for (let page = {nextPageToken: ''}; !listed.length || page.nextPageToken;) {
  page = await client.listTasks({pageSize: 3, pageToken: page.nextPageToken}, viewer);
  listed.push(...page.tasks.map(t => t.id));
}
assert.deepEqual(listed.sort(), ['1', '2', '3', '4', '5', 'cp1', 'gate1', 'verify']);

await assert.rejects(client.cancelTask({id: '1'}, viewer), /watcher/);
await assert.rejects(client.sendMessage(request('1', {kind: 'control', action: 'complete'}), viewer), /watcher/);
assert.equal((await get('1')).status.state, working);

const answered = await all(client.sendMessageStream(request('2', 'The second'), bot));
assert.deepEqual([answered[0].$case, ...answered.slice(-2).map(e => e.$case)], ['task', 'artifactUpdate', 'statusUpdate']);
assert.equal(answered.at(-2).value.artifact.parts[0].content.value.proof, 'red-green');
assert.equal(answered.at(-1).value.status.state, completed);
assert.ok((await get('2')).history.some(m => m.role === Role.ROLE_USER && m.metadata.sender === 'bot' && textOf(m) === 'The second'));

assert.match(textOf(await send('3', '/pause all')), /no task starts/);
assert.match(textOf(await send('3', '/sub-task Look into it')), /sub-task 3a/);
assert.equal((await client.cancelTask({id: '3a'}, bot)).status.state, TaskState.TASK_STATE_CANCELED);
await send('3', '/resume all');
assert.equal((await send('3', {kind: 'control', action: 'complete'})).status.state, completed);
await assert.rejects(send('3', 'More'), /landed already/);

signal('loud');
signal('go');
assert.equal(await first, 3);
assert.match(textOf(await send('gate1', '/approve Looks right')), /approved/);
assert.equal(await run(), 0);
const states = (await last).filter(e => e.$case !== 'artifactUpdate').map(e => e.value.status.state);
assert.deepEqual([states[0], states.at(-1)], [submitted, completed]);
assert.equal(await server.stop(), 0);
