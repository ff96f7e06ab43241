const KIB = 1024;
const MIB = 1024 * KIB;

/** Each is far above real use, and docs/configuration.md states them. */
export const LIMITS = {
  taskIdBytes: 128,
  nameChars: 512,
  titleChars: 4000,
  noteChars: 16_000,
  listedTasks: 1000,
  /** Linux takes no argument of more than 128 KiB, and feedback may be added. */
  promptBytes: 100_000,
  pathChars: 4096,
  expectedPaths: 500,
  lineBytes: MIB,
  settingsBytes: 4 * MIB,
  workerFileBytes: 16 * MIB,
  /** How much of the end of each output stream is kept, to quote from. */
  workerOutputBytes: MIB,
  /** Of one event of an agent client, and of one text in it. */
  clientEventChars: 8 * MIB,
  clientTextChars: MIB,
  clientFiles: 200,
  logBytes: MIB,
  /** When the file of refusals outgrows this, repeats are joined and only so many are kept. */
  refusalsBytes: MIB,
  refusals: 1000,
  gitOutputBytes: 64 * MIB,
  reportBytes: 2 * MIB,
  reportPaths: 1000,
  reportNesting: 50,
  folderEntries: 200_000,
  /** Of the files that `clean` saves from one worktree. */
  savedBytes: 512 * MIB,
  hashedArtifacts: 100,
  hashedBytes: 256 * MIB,
  /** How many endings since its last success are kept of an agent or a series. */
  endingsOfASubject: 128,
  breakerStrikes: 100,
  /** How many of a task's latest children are indexed. The gate's check of a hand-off and the dashboard read them. */
  childrenOfATask: 100,
  /** The totals and the count of what was left out always fit in this. */
  minBriefingBytes: 100,
  /** Agent clients cut longer hook output, or replace it with a file's path. */
  hookBriefingBytes: 9000,
} as const;

export function mebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
