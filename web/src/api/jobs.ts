// Refresh jobs, which go on when the page is closed.

import { rest } from './http.ts';

export interface Job {
  refreshId: string;
  status: 'notStarted' | 'inProgress' | 'succeeded' | 'failed' | 'timedOut' | 'cancelled';
  startTime: string;
  endTime?: string;
  user?: string;
  messages?: { code?: string; message: string; type: 'Error' | 'Warning' }[];
}

const jobsOf = (database: string): string => `servers/any/models/${encodeURIComponent(database)}/refreshes`;

export const isRunning = (job: Job): boolean => job.status === 'notStarted' || job.status === 'inProgress';

export const startJob = (database: string, body: object): Promise<Job> => rest('POST', jobsOf(database), body);
export const pollJob = (database: string, id: string): Promise<Job> => rest('GET', `${jobsOf(database)}/${id}`);
export const cancelJob = (database: string, id: string): Promise<Job> => rest('DELETE', `${jobsOf(database)}/${id}`);

export async function runningJob(database: string, signal?: AbortSignal): Promise<Job | undefined> {
  return (await rest<Job[]>('GET', `${jobsOf(database)}?$top=1`, undefined, signal)).find(isRunning);
}
