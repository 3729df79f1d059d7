import { Store } from '../lib/store.ts';

const key = 'cubekiln.theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const ofSystem = (): string => (systemIsDark.matches ? 'dark' : 'light');

/** That of the system, unless the user has chosen the other. */
export const theme = new Store('');

function apply(): void {
  theme.set((document.documentElement.dataset.theme = localStorage.getItem(key) ?? ofSystem()));
}

export function switchTheme(): void {
  const next = theme.value === 'dark' ? 'light' : 'dark';
  if (next === ofSystem()) localStorage.removeItem(key);
  else localStorage.setItem(key, next);
  apply();
}

systemIsDark.addEventListener('change', apply);
apply();
