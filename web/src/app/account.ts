// Who is logged in, and what the server says that they may do. The server checks each request all the same.

import { dropSession, keepSession, rest } from '../api/http.ts';
import { Store } from '../lib/store.ts';

export type Right = 'read' | 'processPart' | 'process' | 'administer';

export interface Database {
  name: string;
  tabular: boolean;
  rights: Right[];
}

export interface Account {
  user: string;
  serverAdministrator: boolean;
  databases: Database[];
}

/** What the views of one database are given. */
export interface ViewProps {
  account: Account;
  database: Database;
}

export const account = new Store<Account | undefined>(undefined);

export const may = (database: Database, right: Right): boolean => database.rights.includes(right);

export async function loadAccount(signal?: AbortSignal): Promise<void> {
  const loaded = await rest<Account>('GET', 'session', undefined, signal);
  if (JSON.stringify(loaded) !== JSON.stringify(account.value)) account.set(loaded);
}

export async function logIn(user: string, password: string): Promise<void> {
  const { csrfToken, ...loaded } = await rest<Account & { csrfToken: string }>('POST', 'session', { user, password });
  keepSession(csrfToken);
  account.set(loaded);
}

/** What must be done while the login still holds. */
export const beforeLogout: (() => Promise<void>)[] = [];

export async function logOut(): Promise<void> {
  await Promise.all(beforeLogout.map((finish) => finish()));
  await rest('DELETE', 'session');
  sessionStorage.clear();
  dropSession();
}
