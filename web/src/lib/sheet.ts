// Rowsets and cellsets as rectangles of cells, for the screen and for CSV.

import type { Axis, Cellset, Datum, Member, Rowset } from '../api/results.ts';

export interface SheetCell {
  text: string;
  /** The exact value, where the text is formatted or a number. */
  value?: Datum;
  error?: string;
  /** Of a heading that is a member. */
  member?: Member;
  hierarchy?: string;
  /** The heading before it has the same members up to this one. */
  isRepeated?: boolean;
}

/** Rows and columns are counted with their headings. */
export interface Sheet {
  rows: number;
  columns: number;
  headRows: number;
  headColumns: number;
  cell: (row: number, column: number) => SheetCell;
}

export function sheetOfRowset({ columns, rows }: Rowset): Sheet {
  return {
    rows: rows.length + 1,
    columns: columns.length,
    headRows: 1,
    headColumns: 0,
    cell(row, column) {
      const value = rows[row - 1]?.[column];
      return row === 0 ? { text: columns[column] ?? '' } : { text: value?.text ?? '', value };
    },
  };
}

/** What an axis that a query lacks amounts to. */
export const noAxis: Axis = { hierarchies: [], tuples: [[]] };

/** Axes beyond the second are laid out down the rows too, in the order of the cells' ordinals. */
const crossed = (inner: Axis, outer: Axis): Axis => ({
  hierarchies: [...outer.hierarchies, ...inner.hierarchies],
  tuples: outer.tuples.flatMap((first) => inner.tuples.map((second) => [...first, ...second])),
});

function heading({ hierarchies, tuples }: Axis, position: number, depth: number): SheetCell {
  const tuple = tuples[position];
  const member = tuple?.[depth];
  if (!member) return { text: 'Value' };
  const before = tuples[position - 1];
  const isRepeated = tuple.every((one, place) => place > depth || one.uniqueName === before?.[place]?.uniqueName);
  return { text: member.caption, member, hierarchy: hierarchies[depth], isRepeated };
}

/** `[Date].[Calendar]` gives "Calendar". */
export const lastName = (uniqueName: string): string =>
  /\[((?:[^\]]|\]\])*)\]$/.exec(uniqueName)?.[1]?.replaceAll(']]', ']') ?? uniqueName;

export function sheetOfCellset({ axes, cells }: Cellset): Sheet {
  const [across = noAxis, ...others] = axes;
  const down = others.reduce(crossed, noAxis);
  const headRows = Math.max(across.hierarchies.length, 1);
  const headColumns = down.hierarchies.length;
  return {
    rows: headRows + down.tuples.length,
    columns: headColumns + across.tuples.length,
    headRows,
    headColumns,
    cell(row, column) {
      if (row < headRows && column < headColumns) {
        return { text: row === headRows - 1 ? lastName(down.hierarchies[column] ?? '') : '' };
      }
      if (row < headRows) return heading(across, column - headColumns, row);
      if (column < headColumns) return heading(down, row - headRows, column);
      const { value, formatted, error } =
        cells.get((row - headRows) * across.tuples.length + column - headColumns) ?? {};
      return error === undefined ? { text: formatted ?? value?.text ?? '', value } : { text: '#error', error };
    },
  };
}
