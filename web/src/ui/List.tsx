import type { VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Column } from './Table.tsx';
import { clamp, moved, useVirtual } from './virtual.ts';

const rowHeight = 32;

interface ListProps<T> {
  label: string;
  columns: Column<T>[];
  rows: T[];
  /** By a click, Enter or Space. */
  onPick?: (row: T) => void;
  isPicked?: (row: T) => boolean;
  /** Makes it a tree, whose rows the left and right arrows close and open. */
  tree?: {
    depth: (row: T) => number;
    isOpen: (row: T) => boolean | undefined;
    open: (row: T, isOpen: boolean) => void;
  };
  /** Keeps the last row in sight, unless the reader has scrolled away from it. */
  followsEnd?: boolean;
}

/** For any number of rows, of one line each. It is one stop for the Tab key. */
export function List<T>({ label, columns, rows, onPick, isPicked, tree, followsEnd }: ListProps<T>): VNode {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  const [place, setPlace] = useState(0);
  const active = clamp(place, rows.length);
  const virtual = useVirtual(scroller, { count: rows.length, size: rowHeight, inset: rowHeight });

  useLayoutEffect(() => {
    if (followsEnd && isAtEnd.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [rows]);

  const pick = (index: number): void => {
    setPlace(index);
    onPick?.(rows[index] as T);
    // What a pick shows may leave the list less room.
    requestAnimationFrame(() => document.getElementById(`${id}-${index}`)?.scrollIntoView({ block: 'nearest' }));
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[active];
    if (row === undefined || event.target !== scroller.current) return;
    const next = moved(event.key, active, rows.length);
    if (next !== undefined) {
      setPlace(next);
      virtual.scrollToIndex(next);
    } else if (event.key === 'Enter' || event.key === ' ') {
      pick(active);
    } else if (tree && (event.key === 'ArrowLeft' || event.key === 'ArrowRight')) {
      tree.open(row, event.key === 'ArrowRight');
    } else {
      return;
    }
    event.preventDefault();
  };

  const gridTemplateColumns = columns.map((column) => column.width ?? 'minmax(120px, 1fr)').join(' ');
  const cell = (column: Column<T>, row: T): VNode => {
    const content = column.show(row);
    const title = typeof content === 'string' && !column.isNumber ? content.slice(0, 1000) : undefined;
    return (
      <div key={column.title} role="gridcell" class={column.isNumber ? 'number' : ''} title={title}>
        {content}
      </div>
    );
  };
  return (
    <div
      ref={scroller}
      class={`list ${onPick ? 'pickable' : ''}`}
      role={tree ? 'treegrid' : 'grid'}
      tabIndex={0}
      aria-label={label}
      aria-rowcount={rows.length + 1}
      aria-multiselectable={tree && true}
      aria-activedescendant={`${id}-${active}`}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < rowHeight;
      }}
    >
      <div role="rowgroup" style={{ height: `${(rows.length + 1) * rowHeight}px` }}>
        <div role="row" class="head" style={{ gridTemplateColumns }}>
          {columns.map((column) => (
            <div key={column.title} role="columnheader" class={column.isNumber ? 'number' : ''}>
              {column.title}
            </div>
          ))}
        </div>
        {virtual.getVirtualItems().map(({ index, start }) => {
          const row = rows[index] as T;
          return (
            <div
              key={index}
              id={`${id}-${index}`}
              role="row"
              class={index === active ? 'active' : ''}
              style={{ gridTemplateColumns, top: `${start}px` }}
              aria-rowindex={index + 2}
              aria-selected={isPicked?.(row)}
              aria-level={tree && tree.depth(row) + 1}
              aria-expanded={tree?.isOpen(row)}
              onClick={() => pick(index)}
            >
              {columns.map((column) => cell(column, row))}
            </div>
          );
        })}
      </div>
    </div>
  );
}
