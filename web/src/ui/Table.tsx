import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Row } from '../api/results.ts';
import { formatCount } from '../lib/format.ts';
import { Button } from './controls.tsx';
import { Badge } from './layout.tsx';

export interface Column<T> {
  title: string;
  show: (row: T) => ComponentChildren;
  isNumber?: boolean;
  /** In a `List`: a track of a CSS grid. */
  width?: string;
}

// Columns that show one of a rowset's.
export const textColumn = (title: string, name: string): Column<Row> => ({ title, show: (row) => row[name] });
export const badgeColumn = (title: string, name: string): Column<Row> => ({
  title,
  show: (row) => <Badge word={row[name]} />,
});
export const countColumn = (title: string, name: string): Column<Row> => ({
  title,
  show: (row) => formatCount(row[name]),
  isNumber: true,
});

const pageSize = 200;

/** For rows that are read whole: their texts wrap. */
export function Table<T>({ label, columns, rows }: { label: string; columns: Column<T>[]; rows: T[] }): VNode {
  const [limit, setLimit] = useState(pageSize);
  const look = (column: Column<T>): string | undefined => (column.isNumber ? 'number' : undefined);
  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} class={look(column)}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit).map((row, place) => (
            <tr key={place}>
              {columns.map((column) => (
                <td key={column.title} class={look(column)}>
                  {column.show(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <Button look="quiet" onClick={() => setLimit(limit * 5)}>
          Show more of the {formatCount(rows.length)} rows
        </Button>
      )}
    </div>
  );
}
