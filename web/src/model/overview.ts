// A database's objects with their verdicts, and those that the user has picked.

import { useMemo } from 'preact/hooks';
import { operate, planOnly } from '../api/xmla.ts';
import { may, type Database } from '../app/account.ts';
import { useLoad, useRevision, type Loaded, type Task } from '../lib/load.ts';
import { storesBy, useStore } from '../lib/store.ts';
import { assess, recentOf, type Comparison, type Evidence, type Verdict } from './health.ts';
import { describe, lineOf, type Inventory, type Item } from './inventory.ts';
import { loadDetails, loadInventory, loadRuns } from './loaders.ts';
import { culpritsOf, type Run } from './runs.ts';

/** The keys of the picked objects, by database. */
export const selectionOf = storesBy<ReadonlySet<string>>(() => new Set());
export const comparisonOf = storesBy<Task<Comparison>>(() => ({}));

export function select(database: string, items: Item[], isOn: boolean): void {
  const keys = new Set(selectionOf(database).value);
  for (const { key } of items) {
    if (isOn) keys.add(key);
    else keys.delete(key);
  }
  selectionOf(database).set(keys);
}

/** Without those that another holds. */
export function pickedItems({ items }: Inventory, keys: ReadonlySet<string>): Item[] {
  return items.filter((item) => keys.has(item.key) && lineOf(item).every((one) => one === item || !keys.has(one.key)));
}

/** Asks for the plan of a refresh. */
export async function compare(database: string, follows: number | undefined, signal: AbortSignal): Promise<Comparison> {
  const at = Date.now();
  const { items } = await loadInventory(database, signal);
  const findings: Comparison['findings'] = new Map(items.map(({ key, processedAt }) => [key, { processedAt }]));
  const comparison: Comparison = { at, follows, findings, otherSteps: 0, warnings: [] };
  // A plan does not name a partition's cube, so where that leaves doubt each cube is asked for by itself.
  const groups = items.filter((item) => item.kind === 'MeasureGroup').map((item) => item.name);
  const cubes = new Set(groups).size < groups.length ? items.filter((item) => item.kind === 'Cube') : [undefined];
  for (const cube of cubes) {
    const inScope = items.filter((item) => !cube || item.kind === 'Dimension' || lineOf(item).includes(cube));
    const named = new Map(inScope.map((item) => [describe(item), findings.get(item.key)]));
    const plan = await operate({ refreshChanges: { database, cube: cube?.name } }, planOnly, signal);
    comparison.warnings.push(...plan.warnings);
    for (const { ACTION: action = '', OBJECT: object = '', REASON: reason } of plan.rows) {
      const finding = ['Load', 'Append', 'Update'].includes(action) ? named.get(object) : undefined;
      if (finding) finding.reason = reason || 'a refresh would load it';
      else if (action !== 'Keep') comparison.otherSteps++;
    }
  }
  return comparison;
}

async function gather(runs: Run[], signal: AbortSignal): Promise<Evidence> {
  const { since, refreshedAt } = recentOf(runs);
  const failed = since.filter((run) => run.outcome === 'Failed' || run.outcome === 'Interrupted').slice(0, 5);
  const examine = async (run: Run): Promise<Evidence['failures'][number]> => ({
    run,
    objects: culpritsOf(run, await loadDetails(run.id, signal)),
  });
  return { refreshedAt, failures: await Promise.all(failed.map(examine)) };
}

export interface Overview {
  inventory: Inventory;
  verdicts: Map<Item, Verdict>;
  refreshedAt?: number;
  /** Unless a refresh has come since. */
  comparison?: Comparison;
  lastRun?: Run;
}

export function useOverview(database: Database): Loaded<Overview> {
  const { name } = database;
  const revision = useRevision();
  const inventory = useLoad((signal) => loadInventory(name, signal), [revision]);
  const history = useLoad(
    async (signal) => {
      const runs = may(database, 'administer') ? await loadRuns(name, 100, signal) : [];
      return { runs, evidence: await gather(runs, signal) };
    },
    [revision],
    (data) => (data?.runs[0]?.outcome === 'Running' ? 2000 : 10_000),
  );
  const latest = useStore(comparisonOf(name)).data;
  const comparison = (history.data?.evidence.refreshedAt ?? 0) > (latest?.follows ?? 0) ? undefined : latest;
  const [lastRun] = history.data?.runs ?? [];
  const data = useMemo(() => {
    if (!inventory.data || !history.data) return undefined;
    const { evidence } = history.data;
    const verdicts = assess(inventory.data, evidence, comparison);
    return { inventory: inventory.data, verdicts, refreshedAt: evidence.refreshedAt, comparison, lastRun };
  }, [inventory.data, comparison, JSON.stringify([history.data?.evidence, lastRun?.id, lastRun?.outcome])]);
  const retry = (): void => {
    inventory.retry();
    history.retry();
  };
  return { data, error: inventory.error ?? history.error, isBusy: inventory.isBusy, retry };
}
