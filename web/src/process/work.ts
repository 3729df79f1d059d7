// The command that the console is running on a database, or has run last. It goes on while other views are shown.

import { HttpError } from '../api/http.ts';
import { cancelJob, isRunning, pollJob, startJob, type Job } from '../api/jobs.ts';
import { errorCodes } from '../api/results.ts';
import { Session } from '../api/xmla.ts';
import { announceChange, messageOf } from '../lib/load.ts';
import { storesBy } from '../lib/store.ts';

export interface Ending {
  /** `Unknown` if the answer was lost. */
  outcome: string;
  error?: string;
  warnings: string[];
}

export interface Work {
  /** The history knows it by this. */
  requestId: string;
  startedAt: number;
  /** A job needs no open page. */
  isJob: boolean;
  cancel: () => Promise<unknown>;
  endedAt?: number;
  ending?: Ending;
}

export const workOf = storesBy<Work | undefined>(() => undefined);

async function track(database: string, work: Work, ended: Promise<Ending>): Promise<void> {
  workOf(database).set(work);
  const ending = await ended.catch((error: unknown): Ending => ({
    outcome: 'Unknown',
    error: `${messageOf(error)} The history will tell how the run ended.`,
    warnings: [],
  }));
  workOf(database).set({ ...work, ending, endedAt: Date.now() });
  announceChange();
}

async function endingOf(database: string, first: Job): Promise<Ending> {
  let job = first;
  for (let pause = 100; isRunning(job); pause = Math.min(pause * 1.2, 1000)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    // The job goes on while the network is away, so only a refusal ends the wait.
    job = await pollJob(database, job.refreshId).catch((error: unknown) => {
      if (error instanceof HttpError && error.status < 500) throw error;
      return first;
    });
  }
  const error = job.messages?.find((message) => message.type === 'Error');
  const warnings = job.messages?.filter((message) => message !== error).map(({ message }) => message) ?? [];
  return { outcome: error?.code === 'Refused' ? 'Refused' : job.status, error: error?.message, warnings };
}

export function followJob(database: string, job: Job, startedAt = Date.parse(job.startTime)): void {
  const requestId = job.refreshId;
  if (workOf(database).value?.requestId === requestId) return;
  const cancel = (): Promise<Job> => cancelJob(database, requestId);
  void track(database, { requestId, startedAt, isJob: true, cancel }, endingOf(database, job));
}

export async function startRefresh(database: string, options: object): Promise<void> {
  followJob(database, await startJob(database, { type: 'refreshChanges', ...options }), Date.now());
}

export function startCommand(database: string, command: string): void {
  const session = new Session();
  const requestId = crypto.randomUUID();
  // The server cancels a command whose connection closes.
  const askFirst = (event: Event): void => event.preventDefault();
  addEventListener('beforeunload', askFirst);
  const run = async (): Promise<Ending> => {
    try {
      const { errors, warnings } = await session.execute(command, { DbpropMsmdRequestID: requestId });
      const [error] = errors;
      const outcome = !error ? 'Succeeded' : error.code === errorCodes.cancelled ? 'Cancelled' : 'Failed';
      return { outcome, error: error?.text, warnings };
    } finally {
      removeEventListener('beforeunload', askFirst);
      void session.end();
    }
  };
  void track(database, { requestId, startedAt: Date.now(), isJob: false, cancel: () => session.cancel() }, run());
}
