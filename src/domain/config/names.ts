// Apart from the config's schema, so that a workspace can be found without loading that.

export const CONFIG_FILE = 'watcher.config.json';
export const DEFAULT_LEDGER_PATH = 'ledger/delegations.jsonl';
export const JSONL = 'jsonl';
