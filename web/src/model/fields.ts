// What a query can name in a cube or model. The server lists only what the user's roles allow.

import type { Row } from '../api/results.ts';
import { discover } from '../api/xmla.ts';
import { lastName } from '../lib/sheet.ts';

export interface Field {
  uniqueName: string;
  caption: string;
  /** Its dimension, or its measure group. */
  group: string;
  kind: 'measure' | 'attribute' | 'hierarchy';
  allMember?: string;
}

export async function loadCubes(database: string, signal?: AbortSignal): Promise<string[]> {
  return (await discover('MDSCHEMA_CUBES', { CATALOG_NAME: database }, signal)).map((row) => row.CUBE_NAME ?? '');
}

const measureOf = (row: Row): Field => ({
  uniqueName: row.MEASURE_UNIQUE_NAME ?? '',
  caption: row.MEASURE_CAPTION ?? '',
  group: row.MEASUREGROUP_NAME || 'Calculated',
  kind: 'measure',
});

const hierarchyOf = (row: Row): Field => ({
  uniqueName: row.HIERARCHY_UNIQUE_NAME ?? '',
  caption: row.HIERARCHY_CAPTION ?? '',
  group: lastName(row.DIMENSION_UNIQUE_NAME ?? ''),
  kind: Number(row.HIERARCHY_ORIGIN) & 1 ? 'hierarchy' : 'attribute',
  allMember: row.ALL_MEMBER || undefined,
});

/** Of all cubes, if none is named. */
export async function loadFields(database: string, cube: string | undefined, signal?: AbortSignal): Promise<Field[]> {
  const scope = { CATALOG_NAME: database, CUBE_NAME: cube };
  const [measures, hierarchies] = await Promise.all([
    discover('MDSCHEMA_MEASURES', scope, signal),
    discover('MDSCHEMA_HIERARCHIES', scope, signal),
  ]);
  const others = hierarchies.filter((row) => row.DIMENSION_UNIQUE_NAME !== '[Measures]');
  return [...measures.map(measureOf), ...others.map(hierarchyOf)];
}

/** A name as MDX and DAX write it. */
export const bracketed = (name: string): string => `[${name.replaceAll(']', ']]')}]`;
