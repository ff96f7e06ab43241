import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { findPgBouncer } from '../../scripts/programs.mjs';
import { freePort, PASSWORD, serverAccount, type ThrowawayServer, USER } from './postgres-server.js';

/** PgBouncer in transaction mode. It hands out its few sessions in rotation, so that no client keeps one by luck. */
export async function startPgBouncer(server: ThrowawayServer) {
  const port = await freePort();
  const log = server.write('pgbouncer.log', '');
  const settings = `
[databases]
* = host=127.0.0.1 port=${server.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = ${server.write('pgbouncer.users', `"${USER}" "${PASSWORD}"\n`)}
pool_mode = transaction
default_pool_size = 3
min_pool_size = 3
server_round_robin = 1
`;
  // The shell stops it when its input closes, so that not even a killed test run leaves one behind.
  const script = '"$0" "$1" 2>>"$2" & read _; kill -KILL $!; wait';
  const shell = spawn('sh', ['-c', script, findPgBouncer(), server.write('pgbouncer.ini', settings), log], {
    ...serverAccount(),
    cwd: server.folder,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const stop = async () => {
    shell.stdin.end();
    await once(shell, 'exit');
  };
  for (let tries = 0; tries < 600; tries++) {
    if (readFileSync(log, 'utf8').includes('process up')) return { port, stop };
    await sleep(50);
  }
  await stop();
  throw new Error(`PgBouncer did not start:\n${readFileSync(log, 'utf8')}`);
}
