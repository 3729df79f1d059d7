import type { VNode } from 'preact';
import { useId, useMemo, useRef, useState } from 'preact/hooks';
import { formatCount } from '../lib/format.ts';
import type { Sheet, SheetCell } from '../lib/sheet.ts';
import { CodeDialog } from './Dialog.tsx';
import { Icon } from './Icon.tsx';
import { Warnings } from './layout.tsx';
import { clamp, moved, useVirtual } from './virtual.ts';

const rowHeight = 28;
const indent = 14;
/** More would pass the greatest size that browsers give an element. */
const mostRows = 500_000;
const mostColumns = 40_000;

/** How a pivot table's headings open and close. */
export interface Drill {
  /** Nothing for a heading that cannot be opened. */
  isOpen: (cell: SheetCell) => boolean | undefined;
  isTotal: (cell: SheetCell) => boolean;
  toggle: (cell: SheetCell) => void;
}

/** From a sample of the rows, so that it costs the same for any number. */
function widthsOf(sheet: Sheet): number[] {
  const columns = Math.min(sheet.columns, mostColumns);
  const step = Math.ceil(sheet.rows / (columns > 200 ? 10 : 100));
  return Array.from({ length: columns }, (_, column) => {
    let width = 88;
    for (let row = 0; row < sheet.rows; row += row <= sheet.headRows ? 1 : step) {
      const { text, member } = sheet.cell(row, column);
      const margin = member ? 46 + (row < sheet.headRows ? 0 : member.level * indent) : 26;
      width = Math.max(width, Math.ceil(text.length * (row < sheet.headRows ? 8.6 : 8)) + margin);
    }
    return Math.min(width, 400);
  });
}

const sum = (numbers: number[]): number => numbers.reduce((total, one) => total + one, 0);
const upTo = (count: number): number[] => [...Array(count).keys()];

/** A sheet of any size, whose headings stay in sight. Enter opens a heading, or shows a cell's whole value. */
export function Grid({ label, sheet, drill }: { label: string; sheet: Sheet; drill?: Drill }): VNode {
  const { headRows, headColumns } = sheet;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [place, setPlace] = useState({ row: headRows, column: 0 });
  const [opened, setOpened] = useState<SheetCell>();
  const widths = useMemo(() => widthsOf(sheet), [sheet]);
  const bodyWidths = useMemo(() => widths.slice(headColumns), [widths]);
  const rows = Math.min(sheet.rows, mostRows + headRows);
  const active = { row: clamp(place.row, rows), column: clamp(place.column, widths.length) };
  const headWidth = sum(widths.slice(0, headColumns));
  const down = useVirtual(scroller, { count: rows - headRows, size: rowHeight, inset: headRows * rowHeight });
  const across = useVirtual(scroller, {
    count: bodyWidths.length,
    size: bodyWidths,
    inset: headWidth,
    horizontal: true,
  });
  const columnsInSight = across.getVirtualItems();

  const open = (cell: SheetCell): void => (drill?.isOpen(cell) === undefined ? setOpened(cell) : drill.toggle(cell));

  const onKeyDown = (event: KeyboardEvent): void => {
    const isSideways = !event.ctrlKey && ['ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(event.key);
    const next = isSideways ? moved(event.key, active.column, widths.length, true) : moved(event.key, active.row, rows);
    if (next !== undefined) {
      setPlace(isSideways ? { ...active, column: next } : { ...active, row: next });
      (isSideways ? across : down).scrollToIndex(Math.max(next - (isSideways ? headColumns : headRows), 0));
    } else if (event.key === 'Enter' || event.key === ' ') {
      open(sheet.cell(active.row, active.column));
    } else {
      return;
    }
    event.preventDefault();
  };

  const isTotalRow = (row: number): boolean => upTo(headColumns).some((at) => drill?.isTotal(sheet.cell(row, at)));
  const isTotalColumn = (column: number): boolean =>
    upTo(headRows).some((at) => drill?.isTotal(sheet.cell(at, column)));
  const totalColumns = new Set(columnsInSight.map(({ index }) => index + headColumns).filter(isTotalColumn));

  const drawCell = (row: number, column: number, left?: number): VNode => {
    const cell = sheet.cell(row, column);
    const isOpen = cell.isRepeated ? undefined : drill?.isOpen(cell);
    const isRowHead = row >= headRows && column < headColumns;
    const isOverNumbers = row === headRows - 1 && headRows < rows && sheet.cell(headRows, column).value?.isNumber;
    const looks = [
      (cell.value?.isNumber ?? isOverNumbers) && 'number',
      cell.error !== undefined && 'error',
      cell.isRepeated && 'repeated',
      totalColumns.has(column) && 'total',
      row === active.row && column === active.column && 'active',
    ];
    return (
      <div
        key={column}
        id={`${id}-${row}-${column}`}
        role={row < headRows ? 'columnheader' : isRowHead ? 'rowheader' : 'gridcell'}
        aria-colindex={column + 1}
        aria-expanded={isOpen}
        class={looks.filter(Boolean).join(' ')}
        title={cell.error ?? (cell.value?.text ?? cell.text).slice(0, 1000)}
        style={{
          width: `${widths[column] ?? 0}px`,
          left: left === undefined ? undefined : `${left}px`,
          paddingLeft: isRowHead
            ? `${(isOpen === undefined ? 26 : 8) + (cell.member?.level ?? 0) * indent}px`
            : undefined,
        }}
        onClick={() => {
          setPlace({ row, column });
          if (isOpen !== undefined) open(cell);
        }}
        onDblClick={() => {
          if (isOpen === undefined) open(cell);
        }}
      >
        {isOpen !== undefined && <Icon name={isOpen ? 'open' : 'closed'} />}
        <span>{cell.text.slice(0, 200)}</span>
      </div>
    );
  };

  const drawRow = (row: number, top: number): VNode => (
    <div
      key={row}
      role="row"
      aria-rowindex={row + 1}
      class={isTotalRow(row) ? 'total' : ''}
      style={{ top: `${top}px` }}
    >
      <div class="frozen">{upTo(headColumns).map((column) => drawCell(row, column))}</div>
      {columnsInSight.map(({ index, start }) => drawCell(row, index + headColumns, start))}
    </div>
  );

  const isCut = rows < sheet.rows || widths.length < sheet.columns;
  const limits = `At most ${formatCount(mostRows)} rows and ${formatCount(mostColumns)} columns are shown. CSV has all.`;
  return (
    <>
      <Warnings texts={isCut ? [limits] : []} />
      <div
        ref={scroller}
        class="grid"
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-rowcount={rows}
        aria-colcount={widths.length}
        aria-activedescendant={`${id}-${active.row}-${active.column}`}
        onKeyDown={onKeyDown}
      >
        <div style={{ width: `${sum(widths)}px`, height: `${rows * rowHeight}px` }}>
          <div class="head" role="rowgroup" style={{ height: `${headRows * rowHeight}px` }}>
            {upTo(headRows).map((row) => drawRow(row, row * rowHeight))}
          </div>
          {down.getVirtualItems().map(({ index, start }) => drawRow(index + headRows, start))}
        </div>
      </div>
      {opened && (
        <CodeDialog
          title={opened.error === undefined ? 'Value' : 'Error'}
          text={opened.error ?? opened.member?.uniqueName ?? opened.value?.text ?? opened.text}
          onClose={() => setOpened(undefined)}
        />
      )}
    </>
  );
}
