// What the user asks for, and the command that says it.

import { textElements } from '../api/xml.ts';
import { lineOf, pathOf, type Inventory, type Item, type Kind } from '../model/inventory.ts';

export interface Order {
  /** `refreshChanges`, or the name of a type in XMLA. */
  type: string;
  /** Of a refresh. */
  full: boolean;
  lastMonths: string;
  allowDataLoss: boolean;
  skipChecks: boolean;
  /** Of a cube's process types. */
  affected: boolean;
  /** Of `ProcessAdd`. */
  query: string;
  queryIsM: boolean;
  maxParallel: string;
}

export const refreshType = 'refreshChanges';

export const firstOrder: Order = {
  type: refreshType,
  full: false,
  lastMonths: '',
  allowDataLoss: false,
  skipChecks: false,
  affected: true,
  query: '',
  queryIsM: false,
  maxParallel: '',
};

export interface ProcessType {
  name: string;
  title: string;
  help: string;
  /** What it applies to in a cube database when nothing is picked. Absent if cubes lack the type. */
  everything?: Kind;
  /** Absent if tabular models lack the type. */
  tmsl?: string;
}

// prettier-ignore
const types: ProcessType[] = [
  { name: 'ProcessFull', title: 'Full', everything: 'Database', tmsl: 'full',
    help: 'Loads the objects anew, and builds all that depends on their rows.' },
  { name: 'ProcessDefault', title: 'Default', everything: 'Database', tmsl: 'automatic',
    help: 'Loads and builds only what is missing.' },
  { name: 'ProcessData', title: 'Data', everything: 'Cube', tmsl: 'dataOnly',
    help: 'Loads rows, with no aggregations, indexes or calculations.' },
  { name: 'ProcessUpdate', title: 'Update', everything: 'Dimension',
    help: "Adds, changes and removes a dimension's members, and keeps the facts." },
  { name: 'ProcessAdd', title: 'Add', everything: 'Database', tmsl: 'add',
    help: "Appends a query's rows to one partition, or new members to a dimension." },
  { name: 'ProcessIndexes', title: 'Indexes', everything: 'Cube', help: 'Builds missing aggregations and indexes.' },
  { name: 'ProcessRecalc', title: 'Calculate', tmsl: 'calculate', help: 'Brings calculated columns and tables up to date.' },
  { name: 'ProcessDefrag', title: 'Defragment', tmsl: 'defragment', help: 'Drops values that no row has any more.' },
  { name: 'ProcessStructure', title: 'Structure', everything: 'Cube', help: 'Brings a cube online with no rows.' },
  { name: 'ProcessScriptCache', title: 'Script cache', everything: 'Cube', help: "Checks a cube's script." },
  { name: 'ProcessClearIndexes', title: 'Clear indexes', everything: 'Cube', help: 'Drops aggregations and indexes.' },
  { name: 'ProcessClear', title: 'Clear', everything: 'Database', tmsl: 'clearValues', help: "Drops the objects' data." },
];

export const typesFor = ({ isTabular }: Inventory): ProcessType[] =>
  types.filter((type) => (isTabular ? type.tmsl : type.everything));

function wholeNumber(text: string, name: string): number | undefined {
  if (text === '') return undefined;
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new Error(`${name} must be a whole number, 1 or more.`);
  return Number(text);
}

/** The members of the operation, but for `database`. */
export function refreshOptions(order: Order, picked: Item[]): object {
  const reference = (item: Item): string => `${item.kind.replace(/Measure|Mining/, '').toLowerCase()}:${pathOf(item)}`;
  return {
    objects: picked.length > 0 ? picked.map(reference) : undefined,
    full: (order.full && picked.length === 0) || undefined,
    last: picked.length > 0 ? undefined : wholeNumber(order.lastMonths, 'The number of months'),
    maxParallelism: wholeNumber(order.maxParallel, 'The number of objects at once'),
    allowDataLoss: order.allowDataLoss || undefined,
    skipChecks: order.skipChecks || undefined,
  };
}

function inTmsl(order: Order, type: ProcessType, objects: Item[], maxParallelism?: number): string {
  const paths = objects.map((item) => {
    const [database, table, partition] = lineOf(item).map((step) => step.name);
    return { database, table, partition };
  });
  const source = order.queryIsM ? { type: 'm', expression: order.query } : { type: 'query', query: order.query };
  const overrides = type.tmsl === 'add' ? [{ partitions: [{ originalObject: paths[0], source }] }] : undefined;
  const command = { refresh: { type: type.tmsl, objects: paths, overrides } };
  return JSON.stringify(maxParallelism ? { sequence: { maxParallelism, operations: [command] } } : command, null, 2);
}

function inXmla(order: Order, type: ProcessType, objects: Item[], maxParallel?: number): string {
  const ids = (item: Item): string[] =>
    lineOf(item).map(({ kind, id }) => textElements({ [`${kind === 'Table' ? 'Dimension' : kind}ID`]: id }));
  const wrap = (name: string, lines: string[], attributes = ''): string[] => [
    `<${name}${attributes}>`,
    ...lines.map((line) => `  ${line}`),
    `</${name}>`,
  ];
  const commands = objects.flatMap((item) =>
    wrap('Process', [`<Type>${type.name}</Type>`, ...wrap('Object', ids(item))]),
  );
  const lines = wrap('Parallel', commands, maxParallel ? ` MaxParallel="${maxParallel}"` : '');
  if (type.name === 'ProcessAdd' && objects[0]?.kind === 'Partition') {
    const queryBinding = ' xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="QueryBinding"';
    const source = wrap('Source', [textElements({ QueryDefinition: order.query })], queryBinding);
    lines.push(...wrap('Bindings', wrap('Binding', [...ids(objects[0]), ...source])));
  }
  const affected = order.affected ? ' ProcessAffectedObjects="true"' : '';
  return wrap('Batch', lines, ` xmlns="http://schemas.microsoft.com/analysisservices/2003/engine"${affected}`).join(
    '\n',
  );
}

/** The text to send. Throws if the order cannot apply to the objects. */
export function commandOf(order: Order, inventory: Inventory, picked: Item[]): string {
  const { root, items, isTabular, takesTmsl } = inventory;
  const type = types.find((one) => one.name === order.type);
  if (!type)
    return JSON.stringify({ refreshChanges: { database: root.name, ...refreshOptions(order, picked) } }, null, 2);

  if (isTabular && !takesTmsl && picked.some((item) => item.kind === 'Partition')) {
    throw new Error('Below level 1200 the console processes whole tables. Pick the table, or refresh the partition.');
  }
  if (type.name === 'ProcessAdd') {
    const kind = picked.length === 1 ? picked[0]?.kind : undefined;
    if (kind !== 'Partition' && kind !== 'Dimension') throw new Error('Pick the one partition or dimension to add to.');
    if (kind === 'Partition' && order.query.trim() === '') throw new Error('Give the query of the rows to add.');
  }
  const tables = type.name === 'ProcessData' && !takesTmsl ? 'Table' : 'Database';
  const objects =
    picked.length > 0 ? picked : items.filter((item) => item.kind === (isTabular ? tables : type.everything));
  if (objects.length === 0) throw new Error('The database has no object that takes this type.');
  const maxParallel = wholeNumber(order.maxParallel, 'The number of objects at once');
  return (takesTmsl ? inTmsl : inXmla)(order, type, objects, maxParallel);
}
