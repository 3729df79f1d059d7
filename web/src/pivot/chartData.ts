import type { Axis, Cellset, Member } from '../api/results.ts';
import { noAxis } from '../lib/sheet.ts';
import type { ChartData } from '../ui/Chart.tsx';
import { isAll, type Design } from './design.ts';

export const mostSeries = 8;
export const mostCategories = 2000;

/** One measure, with the rows as categories and the columns as series. Totals are left out. */
export function chartOf(
  { axes, cells }: Cellset,
  design: Design,
  measure: string,
): { data: ChartData; isCut: boolean } {
  const [across = noAxis, down = noAxis] = axes;
  const opened = new Set(Object.values(design.opened).flat());
  const isDetail = (member: Member): boolean => !isAll(design, member) && !opened.has(member.uniqueName);
  const detailsOf = ({ tuples }: Axis): { tuple: Member[]; at: number }[] =>
    tuples.map((tuple, at) => ({ tuple, at })).filter(({ tuple }) => tuple.every(isDetail));
  const nameOf = (tuple: Member[]): string => tuple.map((member) => member.caption).join(' / ');

  const columns = detailsOf(across).filter(({ tuple }) => tuple.at(-1)?.uniqueName === measure);
  const allRows = detailsOf(down);
  const rows = allRows.slice(0, mostCategories);
  const series = columns.slice(0, mostSeries).map(({ tuple, at }) => {
    const own = rows.map((row) => cells.get(row.at * across.tuples.length + at));
    return {
      name: nameOf(tuple.length > 1 ? tuple.slice(0, -1) : tuple),
      values: own.map((cell) => (cell?.value?.isNumber && Number.isFinite(+cell.value.text) ? +cell.value.text : null)),
      texts: own.map((cell) => cell?.formatted ?? ''),
    };
  });
  const categories = rows.map(({ tuple }) => nameOf(tuple));
  return { data: { categories, series }, isCut: columns.length > mostSeries || allRows.length > mostCategories };
}
