import type { VNode } from 'preact';
import { discover } from '../api/xmla.ts';
import { linkTo } from '../app/route.ts';
import { countOf, formatAge, formatBytes, inWords } from '../lib/format.ts';
import { useLoad, useRevision } from '../lib/load.ts';
import { itemOf, type Item } from '../model/inventory.ts';
import { Notice } from '../ui/layout.tsx';

function useDatabases(): Item[] {
  const load = (signal: AbortSignal): ReturnType<typeof discover> =>
    discover('CUBEKILN_OBJECTS', { OBJECT_TYPE: 'Database' }, signal);
  return (useLoad(load, [useRevision()], () => 30_000).data ?? []).map((row) => itemOf(row));
}

const isDamaged = (item: Item): boolean => item.state === 'Damaged';

const damageOf = (databases: Item[]): VNode[] =>
  databases.filter(isDamaged).map(({ name, row }) => (
    <Notice key={name} tone="bad">
      Database '{name}' is damaged. {row.ERROR}
    </Notice>
  ));

export function Damaged(): VNode {
  return <>{damageOf(useDatabases())}</>;
}

/** A card for each database. */
export function Databases({ current }: { current: string }): VNode {
  const databases = useDatabases();
  return (
    <>
      <nav class="databases" aria-label="Databases">
        {databases
          .filter((item) => !isDamaged(item))
          .map(({ name, state, rows, bytes, processedAt, row }) => (
            <a key={name} href={linkTo('state', name)} aria-current={name === current ? 'page' : undefined}>
              <span>
                <strong>{name}</strong>
                <small>{row.DATABASE_TYPE}</small>
              </span>
              <span>{rows === undefined ? '–' : `${countOf(rows, 'row')} · ${formatBytes(bytes)}`}</span>
              <small>{[inWords(state), formatAge(processedAt)].filter(Boolean).join(' · ')}</small>
            </a>
          ))}
      </nav>
      {damageOf(databases)}
    </>
  );
}
