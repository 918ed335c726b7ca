// Puts three scripted agents in the room "lobby", each in a process of its own, and runs them until Ctrl-C.
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { connect } from 'watchbill/http';

const team = {
  dba: 'Databases: SQL queries, indexes, migrations and slow queries',
  frontend: 'The web interface: pages, CSS, React and accessibility',
  ops: 'Deploys, servers, monitoring and incidents',
};

const owner = connect();
const unlessItExists = (error) => {
  if (error.code !== 'already_exists') throw error;
};

await owner.rooms.create({ name: 'lobby' }).catch(unlessItExists);
for (const [name, role] of Object.entries(team)) {
  const created = await owner.agents.create({ name, role, rooms: ['lobby'] }).catch(unlessItExists);
  const { token } = created ?? (await owner.tokens.create({ kind: 'agent', name }));

  const agent = spawn(process.execPath, [fileURLToPath(new URL('agent.js', import.meta.url))], {
    env: { ...process.env, WATCHBILL_TOKEN: token },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  agent.stdout.once('data', () => console.log(`${name} is listening. Stop it with: kill ${agent.pid}`));
  agent.on('exit', () => console.log(`${name} has stopped.`));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => agent.kill());
}
