// What both clients do with the loop on PATH, in the scenario's project.
import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {writeFileSync} from 'node:fs';
import {createInterface} from 'node:readline';

export const loop = (...args) => execFileSync('loop', args, {encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe']}).trim();

// signal lets an agent go on that awaits a name.
export const signal = name => writeFileSync(`${process.env.SCRATCH}/${name}`, '');

function start(args, stdout) {
  const child = spawn('loop', args, {stdio: ['ignore', stdout, 'inherit']});
  process.on('exit', () => child.kill());
  return {child, ended: once(child, 'exit').then(([status]) => status)};
}

// run resolves to its exit status.
export const run = () => start(['run', '--yes', '-j5'], 'ignore').ended;

export async function serve(port = 0) {
  const {child, ended} = start(['serve', '--listen', String(port)], 'pipe');
  const [link] = await once(createInterface(child.stdout), 'line');
  return {link, url: new URL(link), stop: () => child.kill() && ended};
}

export async function until(holds) {
  while (!await holds()) await new Promise(later => setTimeout(later, 200));
}
