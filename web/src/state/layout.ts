// Where each partition of a table lies on its timeline.

export interface Period {
  year: number;
  /** Shares of the year, from 0 to 1. */
  from: number;
  to: number;
}

/**
 * The year, quarter, month or day in which a name ends: `Sales 2024`, `2024-Q1`, `IS_202410`, `2024-10-31`, and
 * Power BI's `2024Q204` and `2024Q20503`.
 */
export function periodIn(name: string): Period | undefined {
  const match = /(?<!\d)((?:19|2[01])\d\d)(?:[-_. ]?Q([1-4]))?(?:[-_. ]?(\d\d))?(?:[-_. ]?(\d\d))?$/.exec(name);
  if (!match) return undefined;
  const [year = 0, quarter, month, day] = match.slice(1).map((part: string | undefined) => (part ? +part : undefined));
  const firstMonth = (month ?? (quarter ? quarter * 3 - 2 : 1)) - 1;
  const from = Date.UTC(year, firstMonth, day ?? 1);
  if (new Date(from).getUTCMonth() !== firstMonth) return undefined;
  const to = day ? Date.UTC(year, firstMonth, day + 1) : Date.UTC(year, firstMonth + (month ? 1 : quarter ? 3 : 12));
  const share = (time: number): number => (time - Date.UTC(year, 0)) / (Date.UTC(year + 1, 0) - Date.UTC(year, 0));
  return { year, from: share(from), to: share(to) };
}

export interface Tile<T> {
  item: T;
  /** Shares of the strip's width. */
  left: number;
  width: number;
}

export interface Strip<T> {
  label: string;
  tiles: Tile<T>[];
}

export interface Layout<T> {
  /** Evenly spaced headings of the dated strips: years, or months where each strip is a year. */
  scale: string[];
  strips: Strip<T>[];
}

const months = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
/** The most tiles of equal width that one strip shows well. */
const mostAcross = 120;

/** Tiles that overlap go on further strips, so that none is hidden. */
function stack<T>(label: string, tiles: Tile<T>[]): Strip<T>[] {
  const strips: Strip<T>[] = [];
  for (const tile of tiles.toSorted((one, other) => one.left - other.left)) {
    const free = strips.find(({ tiles: placed }) => {
      const last = placed.at(-1);
      return !last || last.left + last.width <= tile.left + 1e-9;
    });
    if (free) free.tiles.push(tile);
    else strips.push({ label: strips.length === 0 ? label : '', tiles: [tile] });
  }
  return strips;
}

function inOrder<T>(label: string, items: T[]): Strip<T>[] {
  // Up to four strips, tiles stay wide enough for their names.
  const across = items.length <= 40 ? Math.min(Math.max(items.length, 6), 10) : Math.min(items.length, mostAcross);
  const rows = Map.groupBy(items, (_, place) => Math.floor(place / across));
  return [...rows].map(([row, members]) => ({
    label: row === 0 ? label : '',
    tiles: members.map((item, place) => ({ item, left: place / across, width: 1 / across })),
  }));
}

/** Dated items lie on one strip if the shortest can be seen there, and else on a strip for each year. */
export function layOut<T extends { name: string }>(items: T[]): Layout<T> {
  const periods = items.map((item) => ({ item, period: periodIn(item.name) }));
  const dated = periods.flatMap(({ item, period }) => (period ? [{ item, ...period }] : []));
  const undated = periods.filter(({ period }) => !period).map(({ item }) => item);
  const rest = inOrder(dated.length > 0 ? 'No date' : '', undated);
  if (dated.length === 0) return { scale: [], strips: rest };

  const years = [...Map.groupBy(dated, (one) => one.year)].sort(([one], [other]) => one - other);
  const first = years[0]?.[0] ?? 0;
  const span = (years.at(-1)?.[0] ?? 0) - first + 1;
  const shortest = dated.reduce((least, { from, to }) => Math.min(least, to - from), 1);
  if (span <= 25 && span / shortest <= mostAcross * 1.1 && (span > 1 || shortest === 1)) {
    const tiles = dated.map(({ item, year, from, to }) => ({
      item,
      left: (year - first + from) / span,
      width: (to - from) / span,
    }));
    const scale = Array.from({ length: span }, (_, place) => String(first + place));
    return { scale, strips: [...stack('', tiles), ...rest] };
  }
  const strips = years.flatMap(([year, members]) =>
    stack(
      String(year),
      members.map(({ item, from, to }) => ({ item, left: from, width: to - from })),
    ),
  );
  return { scale: months, strips: [...strips, ...rest] };
}
