import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatBytes, formatCount, formatTime, includesText, inWords } from '../lib/format.ts';
import { toggled, useStore } from '../lib/store.ts';
import { remarksOn, type Health } from '../model/health.ts';
import { lineOf, nounOf, sourceModeOf, type Item } from '../model/inventory.ts';
import { select, selectionOf, type Overview } from '../model/overview.ts';
import { Icon } from '../ui/Icon.tsx';
import { Badge, Empty } from '../ui/layout.tsx';
import { List } from '../ui/List.tsx';
import type { Column } from '../ui/Table.tsx';

interface TreeProps {
  database: string;
  overview: Overview;
  search: string;
  /** Shows only objects of this health. */
  only?: Health;
  /** Leaves out the figures. */
  isNarrow?: boolean;
}

function aggregationsOf({ row }: Item): string {
  const built = Number(row.AGGREGATIONS ?? 0);
  const missing = Number(row.MISSING_AGGREGATIONS ?? 0);
  if (missing > 0) return `${formatCount(built)} of ${formatCount(built + missing)}`;
  return built > 0 ? formatCount(built) : '';
}

export const notesOn = (item: Item, { verdicts }: Overview): string =>
  [verdicts.get(item)?.reason, ...remarksOn(item)].filter(Boolean).join('; ');

export function ObjectTree({ database, overview, search, only, isNarrow }: TreeProps): VNode {
  const { inventory, verdicts } = overview;
  const picked = useStore(selectionOf(database));
  const [closed, setClosed] = useState<string[]>([]);
  const rows = useMemo(() => {
    const isSought = (item: Item): boolean =>
      lineOf(item).some((one) => one.parent && includesText(one.name, search)) &&
      (!only || (item.children.length === 0 && verdicts.get(item)?.health === only));
    const shown = new Set(inventory.items.filter(isSought).flatMap(lineOf));
    const isInSight = (item: Item): boolean => lineOf(item).every((one) => one === item || !closed.includes(one.key));
    return inventory.items.filter((item) => item.parent && shown.has(item) && isInSight(item));
  }, [overview, search, only, closed]);
  if (rows.length === 0) return <Empty title={search || only ? 'No object matches' : 'The database has no objects'} />;

  const isOpen = (item: Item): boolean | undefined =>
    item.children.length > 0 ? !closed.includes(item.key) : undefined;
  const open = (item: Item, opens: boolean): void => setClosed(toggled(closed, item.key, !opens));
  const name = (item: Item): VNode => (
    <span class="branch" style={{ paddingLeft: `${(item.depth - 1) * 18}px` }} title={item.name}>
      <span
        class="twisty"
        onClick={(event) => {
          event.stopPropagation();
          open(item, !isOpen(item));
        }}
      >
        {isOpen(item) !== undefined && <Icon name={isOpen(item) ? 'open' : 'closed'} />}
      </span>
      <span class="tick">{picked.has(item.key) && <Icon name="check" />}</span>
      <span class="name">{item.name}</span>
      {item.kind !== 'Partition' && <small>{nounOf(item)}</small>}
      <Badge word={sourceModeOf(item)} />
    </span>
  );
  const columns: Column<Item>[] = [
    { title: 'Object', show: name, width: isNarrow ? 'minmax(0, 1fr)' : 'minmax(240px, 1fr)' },
    { title: 'Status', show: (item) => <Badge word={verdicts.get(item)?.health} />, width: '92px' },
  ];
  const figures: Column<Item>[] = [
    { title: 'State', show: (item) => inWords(item.state), width: '146px' },
    { title: 'Rows', show: (item) => formatCount(item.rows), isNumber: true, width: '120px' },
    { title: 'Size', show: (item) => formatBytes(item.bytes), isNumber: true, width: '92px' },
    { title: 'Aggregations', show: aggregationsOf, isNumber: true, width: '120px' },
    { title: 'Last processed', show: (item) => formatTime(item.processedAt), width: '170px' },
    { title: 'Notes', show: (item) => notesOn(item, overview), width: 'minmax(160px, 1fr)' },
  ];
  return (
    <List
      label="Objects"
      columns={isNarrow ? columns : [...columns, ...figures]}
      rows={rows}
      isPicked={(item) => picked.has(item.key)}
      onPick={(item) => select(database, [item], !picked.has(item.key))}
      tree={{ depth: (item) => item.depth - 1, isOpen, open }}
    />
  );
}
