// The address after the `#`: a view, a database, and what the view makes of the rest.

import { Store } from '../lib/store.ts';

function read(): string[] {
  try {
    return location.hash.slice(2).split('/').map(decodeURIComponent);
  } catch {
    return [];
  }
}

export const route = new Store(read());
addEventListener('hashchange', () => route.set(read()));

export const linkTo = (...steps: (string | number)[]): string => `#/${steps.map(encodeURIComponent).join('/')}`;

export function go(...steps: (string | number)[]): void {
  location.hash = linkTo(...steps);
}
