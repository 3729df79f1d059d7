// A database's objects, as CUBEKILN_OBJECTS lists them.

import { numberOf, timeOf, type Row } from '../api/results.ts';
import { inWords } from '../lib/format.ts';

export type Kind =
  'Database' | 'Dimension' | 'Cube' | 'MeasureGroup' | 'Table' | 'Partition' | 'MiningStructure' | 'MiningModel';

export interface Item {
  /** Unique in its database. */
  key: string;
  kind: Kind;
  id: string;
  name: string;
  parent?: Item;
  children: Item[];
  depth: number;
  state: string;
  processedAt?: number;
  rows?: number;
  bytes?: number;
  /** All its columns. */
  row: Row;
}

export interface Inventory {
  root: Item;
  /** Each is followed by what it holds. The root is the first. */
  items: Item[];
  isTabular: boolean;
  takesTmsl: boolean;
}

export function itemOf(row: Row, parent?: Item): Item {
  const { OBJECT_TYPE: kind = '', OBJECT_ID: id = '', OBJECT_NAME: name = '', STATE: state = '' } = row;
  return {
    key: parent ? `${parent.key}\n${kind} ${id}` : '',
    kind: kind as Kind,
    id,
    name,
    parent,
    children: [],
    depth: parent ? parent.depth + 1 : 0,
    state,
    processedAt: timeOf(row.LAST_PROCESSED),
    rows: numberOf(row.ROWS),
    bytes: numberOf(row.BYTES),
    row,
  };
}

export function inventoryOf(rows: Row[]): Inventory {
  const items: Item[] = [];
  const latest = new Map<string | undefined, Item>();
  for (const row of rows) {
    const inPartitions = row.TABLE_ID === undefined ? 'MeasureGroup' : 'Table';
    const holder =
      { Partition: inPartitions, MeasureGroup: 'Cube', MiningModel: 'MiningStructure' }[row.OBJECT_TYPE ?? ''] ??
      'Database';
    const item = itemOf(row, latest.get(holder));
    item.parent?.children.push(item);
    latest.set(item.kind, item);
    items.push(item);
  }
  const [root] = items;
  if (!root) throw new Error('The database does not exist any more.');
  const isTabular = root.row.DATABASE_TYPE === 'Tabular';
  return { root, items, isTabular, takesTmsl: isTabular && Number(root.row.COMPATIBILITY_LEVEL) >= 1200 };
}

/** From the database down to the item. */
export const lineOf = (item: Item): Item[] => (item.parent ? [...lineOf(item.parent), item] : [item]);

/** `Retail/Sales/2024` */
export const pathOf = (item: Item): string =>
  lineOf(item)
    .slice(1)
    .map((step) => step.name)
    .join('/');

export const nounOf = (item: Item): string => inWords(item.kind).toLowerCase();

/** As plans, the history and errors name it: "partition '2024' of measure group 'Sales'". */
export function describe(item: Item): string {
  const own = `${nounOf(item)} '${item.name}'`;
  return item.kind === 'Partition' && item.parent ? `${own} of ${describe(item.parent)}` : own;
}

/** The storage mode of an object whose rows stay in the source. */
export function sourceModeOf(item: Item): string | undefined {
  const mode = item.row.STORAGE_MODE;
  return mode !== undefined && /rolap|holap|directquery/i.test(mode) ? mode : undefined;
}
