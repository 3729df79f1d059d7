// Hooks for what takes time and may fail.

import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { Store, useStore } from './store.ts';

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

const revision = new Store(0);

/** Has everything that shows the server's state load it again. */
export const announceChange = (): void => revision.set(revision.value + 1);
export const useRevision = (): number => useStore(revision);

export interface Loaded<T> {
  /** The last that arrived. It stays while the next is loading, and if that fails. */
  data?: T;
  error?: string;
  isBusy: boolean;
  retry: () => void;
}

/**
 * Loads at first, and whenever a key changes. `pause` gives the milliseconds until it loads again unasked, which it
 * does only while the tab is in sight.
 */
export function useLoad<T>(
  load: (signal: AbortSignal) => Promise<T>,
  keys: unknown[],
  pause?: (data: T | undefined) => number | undefined,
): Loaded<T> {
  const [state, setState] = useState<Omit<Loaded<T>, 'retry'>>({ isBusy: true });
  const [attempt, setAttempt] = useState(0);
  useLayoutEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    let timer: number | undefined;
    const again = (): void => {
      if (document.hidden) document.addEventListener('visibilitychange', again, { once: true, signal });
      else void run();
    };
    const run = async (): Promise<void> => {
      const outcome: { data?: T; error?: string } = await load(signal).then(
        (data) => ({ data }),
        (error: unknown) => ({ error: messageOf(error) }),
      );
      if (signal.aborted) return;
      setState(({ data }) => ({ data, ...outcome, isBusy: false }));
      const milliseconds = pause?.(outcome.data);
      if (milliseconds !== undefined) timer = window.setTimeout(again, milliseconds);
    };
    setState((before) => (before.isBusy ? before : { data: before.data, isBusy: true }));
    void run();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [...keys, attempt]);
  return { ...state, retry: () => setAttempt(attempt + 1) };
}

/** Work that a user starts. */
export interface Task<T> {
  data?: T;
  error?: string;
  /** Present while it runs. */
  cancel?: () => void;
}

/** Runs the work and keeps its outcome in the store, in place of any earlier work's. */
export async function perform<T>(store: Store<Task<T>>, work: (signal: AbortSignal) => Promise<T>): Promise<void> {
  store.value.cancel?.();
  const controller = new AbortController();
  store.set({
    cancel() {
      controller.abort();
      store.set({});
    },
  });
  const outcome = await work(controller.signal).then(
    (data) => ({ data }),
    (error: unknown) => ({ error: messageOf(error) }),
  );
  if (!controller.signal.aborted) store.set(outcome);
}

/** With a store, the task outlives the component. */
export function useTask<T>(kept?: Store<Task<T>>): [Task<T>, (work: (signal: AbortSignal) => Promise<T>) => void] {
  const [own] = useState(() => new Store<Task<T>>({}));
  const store = kept ?? own;
  return [useStore(store), (work) => void perform(store, work)];
}

/** The present time. It advances while `isTicking`. */
export function useNow(isTicking: boolean): number {
  const [, render] = useState({});
  useEffect(() => {
    const timer = isTicking ? window.setInterval(() => render({}), 200) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  return Date.now();
}
