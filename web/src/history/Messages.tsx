import type { VNode } from 'preact';
import { Failure, Warnings } from '../ui/layout.tsx';
import { Table, type Column } from '../ui/Table.tsx';
import { sortMessages, type KeyError } from './keyErrors.ts';

const twoLines = (first: string, second?: string): VNode => (
  <>
    <div class="lead">{first}</div>
    <small>{second}</small>
  </>
);

const columns: Column<KeyError>[] = [
  { title: 'Key error', show: ({ problem, outcome }) => twoLines(problem, outcome) },
  { title: 'Table', show: ({ table, object }) => twoLines(table, object) },
  { title: 'Column', show: ({ keys }) => keys.map(({ column }) => <div key={column}>{column}</div>) },
  {
    title: 'Value',
    show: ({ keys }) =>
      keys.map(({ column, value }) => (
        <div key={column}>
          <code>{value}</code>
        </div>
      )),
  },
  { title: 'Attribute', show: ({ target }) => target },
  { title: 'What to do', show: ({ advice }) => advice },
];

/** A run's error and warnings, with its key errors as a table. */
export function Messages({ error, warnings }: { error?: string; warnings: string[] }): VNode {
  const { keyErrors, others } = sortMessages(error, warnings);
  return (
    <>
      <Failure of={{ error }} />
      <Warnings texts={others} />
      {keyErrors.length > 0 && <Table label="Key errors" columns={columns} rows={keyErrors} />}
    </>
  );
}
