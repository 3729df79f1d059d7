import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { may, type Database, type ViewProps } from '../app/account.ts';
import { go, linkTo } from '../app/route.ts';
import { capitalized, countOf, formatAge, formatBytes, formatCount, formatTime } from '../lib/format.ts';
import { useTask } from '../lib/load.ts';
import { Store, useStore } from '../lib/store.ts';
import { healths, type Health } from '../model/health.ts';
import { pathOf, type Item } from '../model/inventory.ts';
import { compare, comparisonOf, select, selectionOf, useOverview, type Overview } from '../model/overview.ts';
import type { Run } from '../model/runs.ts';
import { Button, Search } from '../ui/controls.tsx';
import { Await, Badge, Failure, Notice, Panel, Warnings } from '../ui/layout.tsx';
import { Databases } from './Databases.tsx';
import { notesOn, ObjectTree } from './ObjectTree.tsx';
import './state.css';
import { Timeline } from './Timeline.tsx';

function LastRun({ database, run }: { database: string; run?: Run }): VNode | null {
  if (!run || !['Running', 'Failed', 'Refused', 'Interrupted'].includes(run.outcome)) return null;
  const isRunning = run.outcome === 'Running';
  return (
    <Notice tone={isRunning || run.outcome === 'Refused' ? 'warn' : 'bad'}>
      <a href={linkTo('history', database, 'runs', run.id)}>Run {run.id}</a> of {run.user}, {run.command},{' '}
      {isRunning
        ? 'is running'
        : `${run.outcome === 'Failed' ? '' : 'was '}${run.outcome.toLowerCase()} ${formatAge(run.startedAt)}`}
      . {run.error}
    </Notice>
  );
}

interface PointedProps {
  database: string;
  overview: Overview;
  store: Store<string | undefined>;
}

/** The facts of the tile that the pointer or the keyboard is on. */
function Pointed({ database, overview, store }: PointedProps): VNode {
  const key = useStore(store);
  const item = overview.inventory.items.find((one) => one.key === key);
  if (!item) {
    return (
      <footer class="pointed note">
        Point at a tile for its facts. Click to select it, or Shift-click for a range.
      </footer>
    );
  }
  const verdict = overview.verdicts.get(item);
  const facts =
    item.rows === undefined ? [] : [countOf(item.rows, 'row'), formatBytes(item.bytes), formatTime(item.processedAt)];
  return (
    <footer class="pointed" aria-live="polite">
      <strong>{pathOf(item)}</strong>
      <Badge word={verdict?.health} />
      {verdict?.run !== undefined && <a href={linkTo('history', database, 'runs', verdict.run)}>Run {verdict.run}</a>}
      <span>{[...facts, notesOn(item, overview)].filter(Boolean).join(' · ')}</span>
    </footer>
  );
}

function Condition({ database, overview }: { database: Database; overview: Overview }): VNode {
  const { name } = database;
  const { inventory, verdicts, refreshedAt, comparison: compared, lastRun } = overview;
  const [comparison, start] = useTask(comparisonOf(name));
  const picked = useStore(selectionOf(name));
  const [pointed] = useState(() => new Store<string | undefined>(undefined));
  const [search, setSearch] = useState('');
  const [only, setOnly] = useState<Health>();
  const byHealth = useMemo(() => {
    const parts = inventory.items.filter((item) => item.parent && item.children.length === 0);
    return Map.groupBy(parts, (item: Item) => verdicts.get(item)?.health);
  }, [overview]);

  let note = refreshedAt === undefined ? 'Not compared with the source' : `As of the refresh ${formatAge(refreshedAt)}`;
  if (compared) note = `Compared with the source ${formatAge(compared.at)}`;
  if (compared?.otherSteps) note += `. A refresh has ${countOf(compared.otherSteps, 'further step')}`;
  const legend = healths
    .filter((health) => health !== 'loaded' || byHealth.has(health))
    .toReversed()
    .map((health) => (
      <button key={health} aria-pressed={only === health} onClick={() => setOnly(only === health ? undefined : health)}>
        <span class={`tile ${health}`} />
        {capitalized(health)} <strong>{formatCount(byHealth.get(health)?.length ?? 0)}</strong>
      </button>
    ));
  const timelineActions = (
    <>
      <div class="legend" role="group" aria-label="Show only objects that are">
        {legend}
      </div>
      {may(database, 'process') && (
        <Button
          icon={comparison.cancel ? 'stop' : 'process'}
          onClick={comparison.cancel ?? (() => start((signal) => compare(name, refreshedAt, signal)))}
        >
          {comparison.cancel ? 'Stop comparing' : 'Compare with source'}
        </Button>
      )}
    </>
  );
  const treeActions = (
    <>
      {only && <Button onClick={() => select(name, byHealth.get(only) ?? [], true)}>Select all {only}</Button>}
      {picked.size > 0 && <Button onClick={() => selectionOf(name).set(new Set())}>Clear selection</Button>}
      <Search label="Find an object" value={search} onChange={setSearch} />
      <Button look="primary" onClick={() => go('process', name)}>
        {picked.size > 0 ? `Process ${countOf(picked.size, 'object')}…` : 'Refresh or process…'}
      </Button>
    </>
  );
  return (
    <>
      <LastRun database={name} run={lastRun} />
      <Panel title="Timeline" note={note} actions={timelineActions} class={comparison.cancel && 'busy'}>
        <Failure of={comparison} />
        <Warnings texts={compared?.warnings ?? []} />
        <Timeline database={name} overview={overview} onPoint={(item) => pointed.set(item.key)} />
        <Pointed database={name} overview={overview} store={pointed} />
      </Panel>
      <Panel title="Objects" actions={treeActions} class="fill">
        <ObjectTree database={name} overview={overview} search={search} only={only} />
      </Panel>
    </>
  );
}

export function StateView({ database }: ViewProps): VNode {
  return (
    <>
      <Databases current={database.name} />
      <Await of={useOverview(database)}>{(overview) => <Condition database={database} overview={overview} />}</Await>
    </>
  );
}
