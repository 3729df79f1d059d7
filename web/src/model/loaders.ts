import { discover } from '../api/xmla.ts';
import { inventoryOf, type Inventory } from './inventory.ts';
import { detailsOf, runOf, type Details, type Run } from './runs.ts';

export async function loadInventory(database: string, signal?: AbortSignal): Promise<Inventory> {
  return inventoryOf(await discover('CUBEKILN_OBJECTS', { DATABASE_NAME: database }, signal));
}

/** The newest first. */
export async function loadRuns(database: string, last: number, signal?: AbortSignal): Promise<Run[]> {
  return (await discover('CUBEKILN_HISTORY', { DATABASE_NAME: database, LAST: last }, signal)).map(runOf);
}

export async function loadDetails(run: number, signal?: AbortSignal): Promise<Details> {
  return detailsOf(await discover('CUBEKILN_HISTORY_DETAILS', { RUN_ID: run, LAST: 1 }, signal));
}
