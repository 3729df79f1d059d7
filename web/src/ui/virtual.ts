// Drawing only what is in sight, and moving through it by keyboard.

import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core';
import { useLayoutEffect, useState } from 'preact/hooks';

interface Extent {
  count: number;
  /** Pixels: of all items, or of each. */
  size: number | number[];
  /** What headings cover at the start. */
  inset: number;
  horizontal?: boolean;
}

export function useVirtual(
  scroller: { current: HTMLElement | null },
  { count, size, inset, horizontal }: Extent,
): Virtualizer<HTMLElement, HTMLElement> {
  const [, render] = useState({});
  const options = {
    count,
    horizontal: horizontal ?? false,
    overscan: horizontal ? 2 : 6,
    paddingStart: inset,
    scrollPaddingStart: inset,
    estimateSize: (index: number) => (typeof size === 'number' ? size : (size[index] ?? 0)),
    getScrollElement: () => scroller.current,
    observeElementRect,
    observeElementOffset,
    scrollToFn: elementScroll,
    onChange: () => render({}),
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLElement, HTMLElement>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), []);
  useLayoutEffect(() => virtualizer._willUpdate());
  useLayoutEffect(() => virtualizer.measure(), [size]);
  return virtualizer;
}

export const clamp = (place: number, count: number): number => Math.max(0, Math.min(place, count - 1));

/** Where a key leads among `count` places. Nothing if it is not one that moves. */
export function moved(key: string, place: number, count: number, horizontal = false): number | undefined {
  const steps: Record<string, number> = horizontal
    ? { ArrowLeft: -1, ArrowRight: 1 }
    : { ArrowUp: -1, ArrowDown: 1, PageUp: -15, PageDown: 15 };
  const step = key === 'Home' ? -count : key === 'End' ? count : steps[key];
  return step === undefined ? undefined : clamp(place + step, count);
}
