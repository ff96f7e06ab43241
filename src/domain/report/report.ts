/** A command that a report says was run. */
export interface Run {
  readonly command: string;
  readonly exitCode?: number;
  readonly output?: string;
  /** It is told in a sentence, not listed, so it cannot take back a failure of the same command. */
  readonly inPassing?: boolean;
}

export interface ClaimedPath {
  readonly path: string;
  /** Other ways to read the same words, best first: bare text does not show where a name with spaces ends. */
  readonly spellings: readonly string[];
}

export interface ClaimedArtifact extends ClaimedPath {
  readonly deleted: boolean;
}

export interface CitedLog extends ClaimedPath {
  readonly line?: number;
  readonly quote?: string;
}

export interface EmptySource {
  readonly scope: readonly ClaimedPath[];
  readonly pattern?: string;
  readonly query?: string;
  readonly count?: number;
  /** Days, as YYYY-MM-DD. */
  readonly window?: { readonly from: string; readonly to: string };
  readonly latest?: 'none' | (ClaimedPath & { readonly day?: string });
}

/** What a worker claims, whether it wrote JSON or a note. */
export interface Report {
  /** It has at least one part that we know. */
  readonly labelled: boolean;
  /** Its parts are keys of JSON. */
  readonly structured?: boolean;
  readonly summary?: string;
  readonly steps: readonly Run[];
  readonly failureImpact?: string;
  readonly artifacts: readonly ClaimedArtifact[];
  readonly verification: readonly Run[];
  /** What stands under verification that is no command. */
  readonly verificationProse?: string;
  readonly logs: readonly CitedLog[];
  /** Empty if the part is there and says nothing. */
  readonly nextAction?: string;
  /** The words of a hand-off that could be a task id. */
  readonly handoff?: readonly string[];
  readonly emptySource?: EmptySource;
  /** The worker's own words in the summary, the evidence and the verification. */
  readonly claims: readonly string[];
}

/** Why a file is no report, worded to follow its name. */
export interface NoReport {
  readonly problem: string;
}

export const EMPTY_REPORT: Report = {
  labelled: false,
  steps: [],
  artifacts: [],
  verification: [],
  logs: [],
  claims: [],
};

/** Whether it was written as a report. An ordinary message may have a "Summary" and a "Verification" too. */
export function isFormal(report: Report): boolean {
  const { labelled, structured, emptySource, handoff, logs, artifacts, steps, verification } = report;
  return (
    Boolean(structured || emptySource || handoff || logs.length) ||
    (artifacts.length > 0 && verification.length > 0) ||
    (labelled &&
      [...steps, ...verification].some(({ exitCode, inPassing }) => exitCode !== undefined && !inPassing))
  );
}

export function mergeReports(first: Report, second: Report): Report {
  return {
    labelled: first.labelled || second.labelled,
    structured: first.structured || second.structured,
    summary: first.summary ?? second.summary,
    steps: [...second.steps, ...first.steps],
    failureImpact: first.failureImpact ?? second.failureImpact,
    artifacts: [...first.artifacts, ...second.artifacts],
    verification: [...second.verification, ...first.verification],
    verificationProse: first.verificationProse ?? second.verificationProse,
    logs: [...first.logs, ...second.logs],
    nextAction: first.nextAction ?? second.nextAction,
    handoff: first.handoff ?? second.handoff,
    emptySource: first.emptySource ?? second.emptySource,
    claims: [...first.claims, ...second.claims],
  };
}
