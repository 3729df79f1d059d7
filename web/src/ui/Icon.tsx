import type { VNode } from 'preact';

const paths = {
  state: 'M2 2.5h5v4.5H2zM9 2.5h5v4.5H9zM2 9h5v4.5H2zM9 9h5v4.5H9z',
  process: 'M13.5 8a5.5 5.5 0 1 1-1.8-4.1M12.3 1.5v2.9H9.4',
  history: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 4.8V8l2.2 1.4',
  query: 'M5.5 4 1.8 8l3.7 4M10.5 4l3.7 4-3.7 4',
  pivot: 'M2 2.5h12v11H2zM2 6h12M6 2.5v11',
  profiler: 'M1.5 8h3l2-5 3 10 2-5h3',
  play: 'M4.5 2.8v10.4L13 8z',
  stop: 'M4 4h8v8H4z',
  closed: 'M6 4l4 4-4 4',
  open: 'M4 6l4 4 4-4',
  close: 'M4 4l8 8M12 4l-8 8',
  check: 'M3 8.5l3.2 3.2L13 4.8',
  alert: 'M8 2 1.5 13.5h13zM8 6.5v3M8 11.4v.1',
  copy: 'M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3',
  download: 'M8 2v8M4.8 7 8 10.2 11.2 7M2.5 13.5h11',
  filter: 'M2 3h12L9.5 8.5V13l-3-1.5v-3z',
  rows: 'M2.5 4h11M2.5 8h11M2.5 12h11',
  columns: 'M4 2.5v11M8 2.5v11M12 2.5v11',
  swap: 'M3 5.5h10L10.5 3M13 10.5H3L5.5 13',
  theme: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 2v12M8 5.5l2.5-2.5M8 9l4.5-4.5M8 12.5l5.8-5.8',
  logout: 'M6.5 2.5h-4v11h4M6.5 8h7.5M11 5l3 3-3 3',
  plus: 'M8 3v10M3 8h10',
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
