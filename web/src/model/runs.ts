// Past and running work, from the history's rowsets.

import { numberOf, timeOf, type Row } from '../api/results.ts';

/** What the history lists of one run. */
export const mostSteps = 2000;
export const mostWarnings = 100;

export interface Run {
  id: number;
  requestId?: string;
  user: string;
  command: string;
  startedAt: number;
  /** Of a run that goes on: so far. */
  duration?: number;
  outcome: string;
  error?: string;
  version?: number;
  stepCount: number;
  warningCount: number;
}

export interface Step {
  object: string;
  reason?: string;
  rows?: number;
  startedAt?: number;
  /** Absent if it has not ended. */
  duration?: number;
}

export interface Details {
  steps: Step[];
  warnings: string[];
}

export function runOf(row: Row): Run {
  return {
    id: Number(row.RUN_ID),
    requestId: row.REQUEST_ID,
    user: row.USER_NAME ?? '',
    command: row.COMMAND ?? '',
    startedAt: timeOf(row.START_TIME) ?? 0,
    duration: numberOf(row.DURATION_MS),
    outcome: row.OUTCOME ?? '',
    error: row.ERROR,
    version: numberOf(row.VERSION),
    stepCount: Number(row.STEPS),
    warningCount: Number(row.WARNINGS),
  };
}

/** Of one run. */
export function detailsOf(rows: Row[]): Details {
  const details: Details = { steps: [], warnings: [] };
  const latest = new Map<string, Step>();
  for (const { KIND, OBJECT: object = '', TEXT: text, ROWS, START_TIME, DURATION_MS } of rows) {
    const earlier = latest.get(object);
    if (KIND === 'Warning') {
      details.warnings.push(text ?? '');
    } else if (earlier && earlier.reason === undefined && START_TIME === undefined) {
      // A refresh updates a dimension before it gives the reason.
      earlier.reason = text;
    } else {
      const times = { startedAt: timeOf(START_TIME), duration: numberOf(DURATION_MS) };
      const step = { object, reason: text, rows: numberOf(ROWS), ...times };
      details.steps.push(step);
      latest.set(object, step);
    }
  }
  return details;
}

export const isUnfinished = (step: Step): boolean => step.startedAt !== undefined && step.duration === undefined;

/** The objects that a run failed in: those that its messages name, or else all that it left unfinished. */
export function culpritsOf(run: Run, { steps, warnings }: Details): string[] {
  const unfinished = steps.filter(isUnfinished).map((step) => step.object);
  const messages = [run.error, ...warnings.filter((text) => text.endsWith('Processing stopped.'))].join('\n');
  const named = steps.map((step) => step.object).filter((object) => messages.includes(object));
  return named.length > 0 ? named : unfinished;
}
