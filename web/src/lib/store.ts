import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that outlives the components which show it. */
export class Store<T> {
  #value: T;
  readonly #listeners = new Set<() => void>();

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  readonly set = (value: T): void => {
    this.#value = value;
    for (const listener of this.#listeners) listener();
  };

  readonly patch = (changes: Partial<T>): void => this.set({ ...this.#value, ...changes });

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, render] = useState({});
  const shown = store.value;
  useLayoutEffect(() => {
    if (store.value !== shown) render({});
    return store.listen(() => render({}));
  }, [store]);
  return shown;
}

/** One store for each key, such as a database's name. Each is made when it is first asked for. */
export function storesBy<T>(initial: () => T): (key: string) => Store<T> {
  const stores = new Map<string, Store<T>>();
  return (key) => {
    const store = stores.get(key) ?? new Store(initial());
    stores.set(key, store);
    return store;
  };
}

/** A copy of a list with the item, or without it. */
export function toggled<T>(list: readonly T[], item: T, isOn = !list.includes(item)): T[] {
  const others = list.filter((other) => other !== item);
  return isOn ? [...others, item] : others;
}
