// What the editor sends. Each database has one session, so definitions and transactions last from one run to the next.

import type { Answer } from '../api/results.ts';
import { envelope, planOnly, send, Session } from '../api/xmla.ts';
import { beforeLogout } from '../app/account.ts';
import { announceChange, messageOf } from '../lib/load.ts';
import { storesBy } from '../lib/store.ts';

export interface Execution {
  startedAt: number;
  isPlan: boolean;
  cancel: () => Promise<void>;
  endedAt?: number;
  answer?: Answer;
}

export const executionOf = storesBy<Execution | undefined>(() => undefined);

const sessionOf = storesBy(() => {
  const session = new Session();
  beforeLogout.push(() => session.end());
  return session;
});

/** The envelope, if the text is a whole request and not only a statement or command. */
function asRequest(text: string): string | undefined {
  const [, prolog = '', root] = /^(\s*(?:<\?.*?\?>\s*)?)(?:<!--.*?-->\s*)*<(?:\w+:)?(\w+)/s.exec(text) ?? [];
  if (root === 'Envelope') return text;
  return root === 'Discover' || root === 'Execute'
    ? envelope(prolog.replace(/<\?.*?\?>/s, '') + text.slice(prolog.length))
    : undefined;
}

/** Returns the error's text, if there is one. */
export async function runText(database: string, text: string, isPlan: boolean): Promise<string | undefined> {
  const session = sessionOf(database).value;
  const request = asRequest(text);
  const controller = new AbortController();
  const cancel = async (): Promise<void> => {
    if (request === undefined) await session.cancel();
    else controller.abort(new Error('The request was cancelled.'));
  };
  const ask = async (): Promise<Answer> => {
    if (request === undefined)
      return session.execute(text, { Catalog: database || undefined, ...(isPlan && planOnly) });
    if (isPlan) throw new Error('A whole request is sent as it is. For a plan, give only its command.');
    return send(request, controller.signal);
  };
  const execution = { startedAt: Date.now(), isPlan, cancel };
  executionOf(database).set(execution);
  const answer = await ask().catch((error: unknown): Answer => ({
    rowsets: [],
    warnings: [],
    errors: [{ code: 0, text: messageOf(error) }],
  }));
  executionOf(database).set({ ...execution, answer, endedAt: Date.now() });
  if (!isPlan && /^\s*[<{]/.test(text)) announceChange();
  return answer.errors[0]?.text;
}
