/** What is done with one parameter of an address. */
interface Parameter {
  /** The variable that stands in for it. */
  readonly variable?: string;
  /** The only values that are taken. With none, the parameter is refused. */
  readonly only?: readonly string[];
}

export const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'] as const;
const TLS_VERSIONS = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'] as const;

const FOLLOWED = {
  ledger: {},
  host: { variable: 'PGHOST' },
  hostaddr: { variable: 'PGHOSTADDR' },
  port: { variable: 'PGPORT' },
  dbname: { variable: 'PGDATABASE' },
  user: { variable: 'PGUSER' },
  password: { variable: 'PGPASSWORD' },
  passfile: { variable: 'PGPASSFILE' },
  require_auth: { variable: 'PGREQUIREAUTH' },
  channel_binding: { variable: 'PGCHANNELBINDING', only: ['disable', 'prefer', 'require'] },
  sslmode: { variable: 'PGSSLMODE', only: SSL_MODES },
  ssl: { only: ['true'] },
  requiressl: { variable: 'PGREQUIRESSL', only: ['0', '1'] },
  sslnegotiation: { variable: 'PGSSLNEGOTIATION', only: ['postgres', 'direct'] },
  sslrootcert: { variable: 'PGSSLROOTCERT' },
  sslcrl: { variable: 'PGSSLCRL' },
  sslcert: { variable: 'PGSSLCERT' },
  sslcertmode: { variable: 'PGSSLCERTMODE', only: ['disable', 'allow'] },
  sslkey: { variable: 'PGSSLKEY' },
  sslpassword: {},
  ssl_min_protocol_version: { variable: 'PGSSLMINPROTOCOLVERSION', only: TLS_VERSIONS },
  ssl_max_protocol_version: { variable: 'PGSSLMAXPROTOCOLVERSION', only: TLS_VERSIONS },
  target_session_attrs: {
    variable: 'PGTARGETSESSIONATTRS',
    only: ['any', 'read-write', 'read-only', 'primary', 'standby', 'prefer-standby'],
  },
  connect_timeout: { variable: 'PGCONNECT_TIMEOUT' },
  application_name: { variable: 'PGAPPNAME' },
  fallback_application_name: {},
  options: { variable: 'PGOPTIONS' },
} as const;

/** Passing over one of these could mean another server, or less protection than was asked for. */
const UNSUPPORTED = {
  service: { variable: 'PGSERVICE', only: [] },
  gssencmode: { variable: 'PGGSSENCMODE', only: ['disable', 'prefer'] },
  requirepeer: { variable: 'PGREQUIREPEER', only: [] },
  sslcrldir: { variable: 'PGSSLCRLDIR', only: [] },
  sslsni: { variable: 'PGSSLSNI', only: ['1'] },
  min_protocol_version: { variable: 'PGMINPROTOCOLVERSION', only: ['3.0'] },
  replication: { only: ['false', 'off', 'no', '0'] },
} as const;

const WITHOUT_EFFECT = [
  // The store has time limits and pings of its own, one host, always UTF-8, and no Kerberos.
  ...['keepalives', 'keepalives_idle', 'keepalives_interval', 'keepalives_count', 'tcp_user_timeout'],
  ...['load_balance_hosts', 'client_encoding', 'sslcompression', 'max_protocol_version'],
  ...['krbsrvname', 'gsslib', 'gssdelegation'],
  // Providers add these for Prisma, for node-postgres and for their own statistics.
  ...['pgbouncer', 'connection_limit', 'pool_timeout', 'statement_cache_size', 'schema'],
  ...['uselibpqcompat', 'supa', 'workaround'],
];

/** libpq's keywords, those that providers add, and our own `ledger`. */
export const PARAMETERS: ReadonlyMap<string, Parameter> = new Map<string, Parameter>([
  ...Object.entries({ ...FOLLOWED, ...UNSUPPORTED }),
  ...WITHOUT_EFFECT.map((keyword) => [keyword, {}] as const),
]);

type ValueOf<Entry> = Entry extends { only: readonly (infer Choice)[] } ? Choice : string;

export type Settings = { readonly [Keyword in keyof typeof FOLLOWED]?: ValueOf<(typeof FOLLOWED)[Keyword]> };
