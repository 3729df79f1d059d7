import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Site } from './site.ts';

/** Deploys the tabular database `Daily`, with a partition and a row for each day up to the end of 2024. Returns the days. */
export function deployDaily(site: Site, count: number): string[] {
  const days = Array.from({ length: count }, (_, place) =>
    new Date(Date.UTC(2025, 0, place - count + 1)).toISOString().slice(0, 10),
  );
  const folder = join(site.folder, 'daily');
  const source = join(folder, 'sales.csv');
  mkdirSync(folder);
  writeFileSync(source, `day,amount\n${days.map((_, place) => `${place},1\n`).join('')}`);
  const table = {
    name: 'Sales',
    columns: [{ name: 'Amount', dataType: 'int64', sourceColumn: 'amount' }],
    partitions: days.map((name, place) => ({
      name,
      source: { query: `SELECT amount FROM sales WHERE [day] = ${place}`, dataSource: 'Source' },
    })),
  };
  const dataSources = [{ name: 'Source', connectionString: 'Provider=MSOLEDBSQL;Data Source=localhost' }];
  const model = join(site.folder, 'Daily.bim');
  writeFileSync(
    model,
    JSON.stringify({ name: 'Daily', compatibilityLevel: 1600, model: { dataSources, tables: [table] } }),
  );
  site.cli(['deploy', model, '--source', folder]);
  return days;
}
