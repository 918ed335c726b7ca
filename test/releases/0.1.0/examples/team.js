// Puts three scripted agents in the room "lobby", each in a process of its own, and runs them until Ctrl-C.
// With --workers it runs two that take work from the backlog instead.
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { connect } from 'watchbill/http';

const talkers = [
  { name: 'dba', role: 'Databases: SQL queries, indexes, migrations and slow queries', rooms: ['lobby'] },
  { name: 'frontend', role: 'The web interface: pages, CSS, React and accessibility', rooms: ['lobby'] },
  { name: 'ops', role: 'Deploys, servers, monitoring and incidents', rooms: ['lobby'] },
];
const workers = ['worker-1', 'worker-2'].map((name) => ({ name, role: 'Works on items', takesWork: true }));
const [team, script] = process.argv.includes('--workers') ? [workers, 'worker.js'] : [talkers, 'agent.js'];

const owner = connect();
const unlessItExists = (error) => {
  if (error.code !== 'already_exists') throw error;
};

await owner.rooms.create({ name: 'lobby' }).catch(unlessItExists);
for (const profile of team) {
  const { name } = profile;
  const created = await owner.agents.create(profile).catch(unlessItExists);
  const { token } = created ?? (await owner.tokens.create({ kind: 'agent', name }));

  const agent = spawn(process.execPath, [fileURLToPath(new URL(script, import.meta.url))], {
    env: { ...process.env, WATCHBILL_TOKEN: token },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  agent.stdout.once('data', () => console.log(`${name} is listening. Stop it with: kill ${agent.pid}`));
  agent.on('exit', () => console.log(`${name} has stopped.`));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => agent.kill());
}
