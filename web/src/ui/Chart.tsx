import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { formatCompact } from '../lib/format.ts';
import { useStore } from '../lib/store.ts';
import { theme } from './theme.ts';

export interface ChartData {
  categories: string[];
  /** `texts` are the values as they are read out. There are colours for eight. */
  series: { name: string; values: (number | null)[]; texts: string[] }[];
}

interface ChartProps {
  label: string;
  kind: 'bars' | 'lines';
  data: ChartData;
  height: number;
  formatTick?: (value: number) => string;
}

/** A canvas knows no CSS variables. */
function colourOf(holder: HTMLElement, variable: string): string {
  holder.style.color = `var(--${variable})`;
  const { color } = getComputedStyle(holder);
  holder.style.color = '';
  return color;
}

// eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- uPlot's enums exist only as types.
const inScale: uPlot.Series.BarsPathBuilderFacetUnit = 1;

/** The bars of one category stand side by side, and take at most this share of its width. */
function barsOf(place: number, { categories, series }: ChartData): uPlot.Series.PathBuilder | undefined {
  const share = Math.min(0.76, 0.08 * categories.length * series.length);
  const width = share / series.length;
  return uPlot.paths.bars?.({
    disp: {
      x0: { unit: inScale, values: () => categories.map((_, index) => index - share / 2 + place * width) },
      size: { unit: inScale, values: () => categories.map(() => width * 0.92) },
    },
  });
}

function optionsOf(holder: HTMLElement, { kind, data, height, formatTick = formatCompact }: ChartProps): uPlot.Options {
  const line = { stroke: colourOf(holder, 'line'), width: 1 };
  const axis = { stroke: colourOf(holder, 'muted'), font: `11px ${getComputedStyle(holder).fontFamily}` };
  const longest = Math.min(Math.max(...data.categories.map((category) => category.length)), 24);
  const shortened = (text = ''): string => (text.length > longest ? `${text.slice(0, longest - 1)}…` : text);
  return {
    width: holder.clientWidth,
    height,
    cursor: { y: false, drag: { x: false, y: false }, points: { show: kind === 'lines' ? undefined : false } },
    scales: {
      x: { time: false, range: [-0.5, data.categories.length - 0.5] },
      y: { range: (_, least, most) => uPlot.rangeNum(Math.min(least, 0), Math.max(most, 0), 0.1, true) },
    },
    axes: [
      {
        ...axis,
        size: 30,
        space: longest * 6.5 + 14,
        incrs: [1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000],
        grid: { show: false },
        ticks: { show: false },
        values: (_, places) => places.map((place) => shortened(data.categories[place])),
      },
      { ...axis, size: 64, grid: line, ticks: { show: false }, values: (_, values) => values.map(formatTick) },
    ],
    series: [
      { label: ' ', value: (_, place) => data.categories[place] ?? '' },
      ...data.series.map(({ name, texts }, place): uPlot.Series => {
        const colour = colourOf(holder, `series-${place + 1}`);
        const shape =
          kind === 'bars'
            ? { fill: colour, width: 0, paths: barsOf(place, data), points: { show: false } }
            : { width: 2 };
        return { label: name, stroke: colour, value: (_, _value, _series, at) => texts[at ?? -1] ?? '', ...shape };
      }),
    ],
  };
}

export function Chart(props: ChartProps): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const { label, data, kind, height } = props;
  const colours = useStore(theme);
  useLayoutEffect(() => {
    const element = holder.current;
    if (!element) return;
    const places = data.categories.map((_, place) => place);
    const plot = new uPlot(optionsOf(element, props), [places, ...data.series.map((one) => one.values)], element);
    const observer = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height }));
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [data, kind, colours]);
  return <div ref={holder} class="chart" role="img" aria-label={label} />;
}
