// The editor's texts. Queries outlast a reload of the page. Commands may hold passwords, so they stay in memory.

import type { Language } from './languages.ts';

interface Place {
  user: string;
  database: string;
  language: Language;
}

const mostStored = 200_000;
const drafts = new Map<string, string>();
const keyOf = ({ user, database, language }: Place): string => JSON.stringify([user, database, language]);

export const draftOf = (place: Place): string => drafts.get(keyOf(place)) ?? sessionStorage.getItem(keyOf(place)) ?? '';

export function keepDraft(place: Place, text: string): void {
  drafts.set(keyOf(place), text);
  if (text.length <= mostStored && !/^\s*[<{]/.test(text)) sessionStorage.setItem(keyOf(place), text);
  else sessionStorage.removeItem(keyOf(place));
}
