// The live trace. It goes on while other views are shown, so that it can watch them.

import { numberOf, timeOf, type Row } from '../api/results.ts';
import { subscribe } from '../api/xmla.ts';
import { messageOf } from '../lib/load.ts';
import { Store } from '../lib/store.ts';

/** The IDs of each group's events. */
export const groups = {
  Commands: [15, 16],
  Queries: [9, 10],
  'Progress and SQL': [6, 7, 8],
  Scans: [11],
  Errors: [17, 39],
  Discovers: [38],
};
export type Group = keyof typeof groups;

export const mostEvents = 20_000;
const mostCharacters = 50_000_000;

export interface TraceEvent {
  /** A scan is named after what answered it: `Aggregation`, `Cache` or `Facts`. */
  name: string;
  time?: number;
  duration?: number;
  text: string;
  row: Row;
}

const names: Record<string, string> = {
  6: 'Step end',
  7: 'Decision',
  8: 'Error',
  9: 'Query begin',
  10: 'Query end',
  15: 'Command begin',
  16: 'Command end',
  17: 'Error',
  38: 'Discover',
  39: 'Warning',
};

function eventOf(row: Row): TraceEvent {
  const { EventClass: id = '', EventSubclass: subclass, TextData: text = '' } = row;
  let name = names[id] ?? id;
  if (id === '6' && subclass === '25') name = 'SQL';
  if (id === '11') name = text.split(' ', 1)[0] ?? '';
  return { name, time: timeOf(row.CurrentTime), duration: numberOf(row.Duration), text, row };
}

interface Trace {
  groups: Group[];
  events: TraceEvent[];
  /** How many of the oldest have made room. */
  dropped: number;
  phase: 'stopped' | 'starting' | 'live';
  error?: string;
}

export const trace = new Store<Trace>({
  groups: ['Commands', 'Queries', 'Progress and SQL', 'Scans', 'Errors'],
  events: [],
  dropped: 0,
  phase: 'stopped',
});

function add(rows: Row[]): void {
  const all = trace.value.events.concat(rows.map(eventOf));
  let characters = 0;
  const dropped =
    1 +
    all.findLastIndex(({ text }, at) => all.length - at > mostEvents || (characters += text.length) > mostCharacters);
  trace.patch({ events: all.slice(dropped), dropped: trace.value.dropped + dropped, phase: 'live' });
}

let controller: AbortController | undefined;

export function stopTrace(): void {
  controller?.abort();
  trace.patch({ phase: 'stopped' });
}

export async function startTrace(): Promise<void> {
  controller?.abort();
  const { signal } = (controller = new AbortController());
  trace.patch({ phase: 'starting', error: undefined });
  let error = 'The server has ended the trace.';
  try {
    for await (const rows of subscribe(
      trace.value.groups.flatMap((group) => groups[group]),
      signal,
    ))
      add(rows);
  } catch (failure) {
    error = `The trace has stopped. ${messageOf(failure)}`;
  }
  if (!signal.aborted) trace.patch({ phase: 'stopped', error });
}
