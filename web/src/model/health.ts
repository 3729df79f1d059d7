// Whether each object is fresh, stale, empty or failed: from its state, the history, and a refresh's plan.

import { countOf, inWords } from '../lib/format.ts';
import { describe, sourceModeOf, type Inventory, type Item } from './inventory.ts';
import type { Run } from './runs.ts';

/** The worst first. What is `loaded` has data that nobody has compared with the source. */
export const healths = ['failed', 'stale', 'empty', 'loaded', 'fresh'] as const;
export type Health = (typeof healths)[number];

export interface Verdict {
  health: Health;
  reason?: string;
  /** The run that failed. */
  run?: number;
}

/** What a refresh would have done at some time. */
export interface Comparison {
  at: number;
  /** The time of the refresh before it. The browser's clock may differ from the server's. */
  follows?: number;
  /** By key: when each object had last been processed, and why it would be loaded again, if it would. */
  findings: Map<string, { processedAt?: number; reason?: string }>;
  /** The plan's steps that are about no existing object, such as new partitions. */
  otherSteps: number;
  warnings: string[];
}

export interface Evidence {
  /** The last refresh of the whole database, unless data has been put back since. */
  refreshedAt?: number;
  /** Since then, the newest first. */
  failures: { run: Run; objects: string[] }[];
}

const putsBack = (run: Run): boolean => /^(rollback|restore|synchronize|attach)/i.test(run.command);
const isWholeRefresh = (run: Run): boolean =>
  /^refreshChanges( (full|maxParallelism|allowDataLoss|skipChecks)=\S+)*$/.test(run.command);

/** The runs that still bear on the data, and the refresh that they follow. */
export function recentOf(runs: Run[]): { since: Run[]; refreshedAt?: number } {
  const start = runs.find((run) => run.outcome === 'Succeeded' && (putsBack(run) || isWholeRefresh(run)));
  if (!start) return { since: runs };
  return { since: runs.slice(0, runs.indexOf(start)), refreshedAt: putsBack(start) ? undefined : start.startedAt };
}

function judge(item: Item, evidence: Evidence, comparison?: Comparison): Verdict {
  const { processedAt, state, row } = item;
  if (state.endsWith('Error')) return { health: 'failed', reason: row.ERROR ?? inWords(state) };
  const failure = evidence.failures.find(
    ({ run, objects }) => run.startedAt > (processedAt ?? 0) && objects.includes(describe(item)),
  );
  if (failure) return { health: 'failed', reason: failure.run.error, run: failure.run.id };
  if (sourceModeOf(item)) return { health: 'fresh', reason: 'read from the source by each query' };
  if (processedAt === undefined) return { health: 'empty', reason: 'not processed' };

  const finding = comparison?.findings.get(item.key);
  const isCompared = finding?.processedAt === processedAt;
  if (isCompared && finding.reason !== undefined) return { health: 'stale', reason: finding.reason };
  if (Number(row.REBOUND) > 0) return { health: 'stale', reason: 'its query or table has changed' };
  if (state !== 'Processed' && state !== 'Ready') return { health: 'stale', reason: inWords(state).toLowerCase() };
  if (item.rows === 0) return { health: 'empty', reason: 'no rows' };
  const isLoadedSince = finding !== undefined && processedAt > (finding.processedAt ?? 0);
  return { health: isCompared || isLoadedSince || evidence.refreshedAt !== undefined ? 'fresh' : 'loaded' };
}

function sumUp(item: Item, parts: Verdict[]): Verdict {
  if (item.state.endsWith('Error')) return { health: 'failed', reason: item.row.ERROR };
  if (parts.length === 1 && parts[0]?.health === 'failed') return parts[0];
  const has = (health: Health): boolean => parts.some((part) => part.health === health);
  if (!has('failed') && item.state === 'CalculationNeeded') return { health: 'stale', reason: 'calculation needed' };
  if (!has('failed') && /^(PartiallyProcessed|Incomplete)$/.test(item.state)) {
    return { health: 'stale', reason: 'some of it is not processed' };
  }
  // Parts that were loaded and have no rows are no fault of the whole.
  const health = healths.find((one) => one !== 'empty' && has(one)) ?? 'empty';
  return { health, reason: parts.length === 1 ? parts[0]?.reason : undefined };
}

export function assess({ items }: Inventory, evidence: Evidence, comparison?: Comparison): Map<Item, Verdict> {
  const verdicts = new Map<Item, Verdict>();

  for (const item of items.toReversed()) {
    const parts = item.children.flatMap((child) => verdicts.get(child) ?? []);
    verdicts.set(item, parts.length > 0 ? sumUp(item, parts) : judge(item, evidence, comparison));
  }
  return verdicts;
}

/** What loading tolerated, and what is left to build. */
export function remarksOn(item: Item): string[] {
  const figures = [
    ['DISCARDED_ROWS', 'row', 'discarded'],
    ['UNKNOWN_ROWS', 'row', 'unknown'],
    ['DUPLICATE_KEYS', 'duplicate key', 'ignored'],
    ['MISSING_INDEXES', 'index', 'missing', 'indexes'],
  ] as const;
  return figures
    .filter(([column]) => Number(item.row[column]) > 0)
    .map(([column, noun, outcome, plural]) => `${countOf(Number(item.row[column]), noun, plural)} ${outcome}`);
}
