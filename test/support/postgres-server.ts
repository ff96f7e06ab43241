import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

export const USER = 'tester';
/** It needs encoding in a URL, and can be told from any other text. */
export const PASSWORD = 'hunter2/s3cr@t';

const DEBIAN = '/usr/lib/postgresql';

/** The folder of the server's programs: `POSTGRES_BIN`, else on the PATH, else Debian's newest. */
export function findPostgres() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const { POSTGRES_BIN, PATH = '' } = process.env;
  const folders = POSTGRES_BIN
    ? [POSTGRES_BIN]
    : [...PATH.split(delimiter), ...versions.map((version) => join(DEBIAN, version, 'bin'))];
  return folders.find((folder) => ['initdb', 'postgres'].every((name) => existsSync(join(folder, name))));
}

/** PostgreSQL refuses to run as root. */
export function serverAccount() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A server of its own in a temporary folder, on a free port of the loopback address. */
export class ThrowawayServer {
  readonly folder = join(tmpdir(), `watcher-pg-${randomUUID().slice(0, 8)}`);
  port = 0;
  readonly #bin = findPostgres() ?? '';
  readonly #account = serverAccount();
  readonly #data = join(this.folder, 'data');
  #process: ChildProcess | undefined;
  #databases = 0;

  /** `settings` are those of postgresql.conf. */
  async create(settings: (server: this) => Record<string, string> = () => ({})) {
    mkdirSync(this.folder, { mode: 0o700 });
    if (this.#account) chownSync(this.folder, this.#account.uid, this.#account.gid);
    const flags = ['-U', USER, '--pwfile', this.write('password', PASSWORD), '-A', 'scram-sha-256'];
    execFileSync(
      join(this.#bin, 'initdb'),
      ['-D', this.#data, ...flags, '-E', 'UTF8', '--locale=C', '--no-sync'],
      { ...this.#account, cwd: this.folder, stdio: 'pipe' },
    );
    this.port = await freePort();
    const all = { listen_addresses: '127.0.0.1', unix_socket_directories: this.folder, ...settings(this) };
    const lines = Object.entries({ ...all, port: this.port }).map(([key, value]) => `${key} = '${value}'\n`);
    this.write('data/postgresql.auto.conf', lines.join(''));
    await this.start();
    return this;
  }

  /** A file that only the server's account can read. */
  write(name: string, content: string | Buffer) {
    const path = join(this.folder, name);
    writeFileSync(path, content, { mode: 0o600 });
    if (this.#account) chownSync(path, this.#account.uid, this.#account.gid);
    return path;
  }

  async start() {
    if (this.#process) return;
    const log = this.write('log', '');
    // The shell stops the server when its input closes, so that not even a killed test run leaves one behind.
    const script = '"$0" -D "$1" 2>>"$2" & read signal; [ "$signal" ] || signal=QUIT; kill -$signal $!; wait';
    this.#process = spawn('sh', ['-c', script, join(this.#bin, 'postgres'), this.#data, log], {
      ...this.#account,
      cwd: this.folder,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    for (let tries = 0; tries < 1200; tries++) {
      if (await this.sql('postgres', 'select').catch(() => false)) return;
      await sleep(50);
    }
    throw new Error(`PostgreSQL did not start:\n${readFileSync(log, 'utf8')}`);
  }

  /** `INT` is a clean shutdown, and `QUIT` as good as a crash. */
  async stop(signal: 'INT' | 'QUIT' = 'INT') {
    const running = this.#process;
    this.#process = undefined;
    running?.stdin?.end(`${signal}\n`);
    if (running) await once(running, 'exit');
  }

  async remove() {
    await this.stop('QUIT');
    rmSync(this.folder, { recursive: true, force: true });
  }

  url(database: string, { port = this.port, user = USER } = {}) {
    return `postgres://${user}:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/${database}`;
  }

  async newDatabase() {
    const name = `db${++this.#databases}`;
    await this.sql('postgres', `create database ${name}`);
    return name;
  }

  async connect(database: string) {
    const client = new pg.Client({ connectionString: this.url(database), ssl: false }).on('error', () => {});
    await client.connect();
    return client;
  }

  async sql(database: string, text: string, values?: unknown[]) {
    const client = await this.connect(database);
    try {
      return (await client.query(text, values)).rows ?? [];
    } finally {
      await client.end();
    }
  }
}
