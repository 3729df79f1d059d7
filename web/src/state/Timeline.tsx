import type { VNode } from 'preact';
import { useId, useMemo, useRef, useState } from 'preact/hooks';
import { countOf } from '../lib/format.ts';
import { useStore } from '../lib/store.ts';
import type { Item } from '../model/inventory.ts';
import { select, selectionOf, type Overview } from '../model/overview.ts';
import { moved } from '../ui/virtual.ts';
import { layOut } from './layout.ts';

interface LaneProps {
  database: string;
  title: string;
  note?: string;
  items: Item[];
  verdicts: Overview['verdicts'];
  /** Hears of the item that the pointer or the keyboard is on. */
  onPoint: (item: Item) => void;
}

const percent = (share: number): string => `${(share * 100).toFixed(4)}%`;

function Lane({ database, title, note, items, verdicts, onPoint }: LaneProps): VNode {
  const id = useId();
  const picked = useStore(selectionOf(database));
  const anchor = useRef(0);
  const [place, setPlace] = useState(0);
  const { scale, strips } = useMemo(() => layOut(items), [items]);
  const tiles = useMemo(() => strips.flatMap((strip, row) => strip.tiles.map((tile) => ({ ...tile, row }))), [strips]);
  const active = tiles[place];

  const point = (next: number): void => {
    const tile = tiles[next];
    if (!tile) return;
    setPlace(next);
    onPoint(tile.item);
    document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: 'nearest' });
  };
  const pick = (at: number, isRange: boolean): void => {
    const from = isRange ? anchor.current : at;
    const range = tiles.slice(Math.min(from, at), Math.max(from, at) + 1).map((tile) => tile.item);
    select(database, range, isRange || !range.every((item) => picked.has(item.key)));
    anchor.current = at;
  };
  /** The tile below or above the active one. */
  const beside = (step: number): number => {
    const middle = (active?.left ?? 0) + (active?.width ?? 0) / 2;
    const isThere = (tile: (typeof tiles)[number]): boolean => tile.row === (active?.row ?? 0) + step;
    const found = tiles.findIndex((tile) => isThere(tile) && tile.left + tile.width > middle);
    return found >= 0 ? found : tiles.findLastIndex(isThere);
  };
  const nextProblem = (): number => {
    const isProblem = (item: Item): boolean => !['fresh', 'loaded'].includes(verdicts.get(item)?.health ?? '');
    const found = tiles.findIndex(({ item }, at) => at > place && isProblem(item));
    return found >= 0 ? found : tiles.findIndex(({ item }) => isProblem(item));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const next = moved(event.key, place, tiles.length, true);
    if (next !== undefined) point(next);
    else if (event.key === 'ArrowDown' || event.key === 'ArrowUp') point(beside(event.key === 'ArrowDown' ? 1 : -1));
    else if (event.key === 'n') point(nextProblem());
    else if (event.key === ' ' || event.key === 'Enter') pick(place, event.shiftKey);
    else return;
    event.preventDefault();
  };
  const placeOf = (event: Event): number => Number((event.target as HTMLElement).dataset.place ?? -1);

  // Thousands of tiles are drawn again only when they change, and not as the pointer or the focus moves.
  const drawn = useMemo(() => {
    let count = 0;
    return strips.map((strip) =>
      strip.tiles.map(({ item, left, width }) => {
        const at = count++;
        const health = verdicts.get(item)?.health ?? '';
        return (
          <div
            key={at}
            id={`${id}-${at}`}
            role="option"
            data-place={at}
            class={`tile ${health} ${width < 0.005 ? 'thin' : ''}`}
            style={{ left: percent(left), width: percent(width) }}
            aria-label={`${item.name}, ${health}`}
            aria-selected={picked.has(item.key)}
          >
            {width >= 0.07 ? item.name : undefined}
          </div>
        );
      }),
    );
  }, [strips, verdicts, picked]);

  return (
    <div class="lane">
      <h3>
        {title}
        {note && <small>{note}</small>}
      </h3>
      <div
        class={`strips ${strips.length > 4 ? 'dense' : ''}`}
        role="listbox"
        tabIndex={0}
        aria-label={title}
        aria-multiselectable
        aria-activedescendant={`${id}-${place}`}
        onKeyDown={onKeyDown}
        onFocus={() => active && onPoint(active.item)}
        onMouseOver={(event) => {
          const tile = tiles[placeOf(event)];
          if (tile) onPoint(tile.item);
        }}
        onClick={(event) => {
          if (placeOf(event) < 0) return;
          point(placeOf(event));
          pick(placeOf(event), event.shiftKey);
        }}
      >
        {scale.length > 0 && (
          <div class="scale" aria-hidden="true">
            {scale.map((text) => (
              <span key={text}>{text}</span>
            ))}
          </div>
        )}
        {strips.map(({ label }, row) => (
          <div key={row} class="strip" data-label={label}>
            {drawn[row]}
            {active?.row === row && (
              <div key="cursor" class="cursor" style={{ left: percent(active.left), width: percent(active.width) }} />
            )}
          </div>
        ))}
      </div>
    </div>
  );
}

interface TimelineProps extends Pick<LaneProps, 'database' | 'onPoint'> {
  overview: Overview;
}

/** A lane for each measure group or partitioned table, and one for all that is loaded whole. */
export function Timeline({ overview: { inventory, verdicts }, ...shared }: TimelineProps): VNode {
  const lanes = useMemo(() => {
    const isLane = (item: Item): boolean => item.children.length > 1 && item.children[0]?.kind === 'Partition';
    const parted = inventory.items.filter(isLane).map(({ key, name, parent, children }) => {
      const note = [parent?.kind === 'Cube' && parent.name, countOf(children.length, 'partition')].filter(Boolean);
      return { key, title: name, note: note.join(' · '), items: children };
    });
    const whole = Object.entries({ MeasureGroup: 'Whole groups', Table: 'Whole tables', Dimension: 'Dimensions' }).map(
      ([kind, title]) => ({
        key: kind,
        title,
        items: inventory.items.filter((item) => item.kind === kind && !isLane(item)),
      }),
    );
    return [...parted, ...whole];
  }, [inventory]);
  return (
    <div class="timeline">
      {lanes.map(
        ({ key, ...lane }) => lane.items.length > 0 && <Lane key={key} {...lane} {...shared} verdicts={verdicts} />,
      )}
    </div>
  );
}
