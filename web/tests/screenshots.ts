// Writes a picture of each view and state, in light and dark, to the folder that is named.

import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { deployDaily } from './daily.ts';
import { button, follow, hold, logIn, panel, password, putField, see, Site, viewport, write } from './site.ts';

const folder = process.argv[2] ?? join(import.meta.dirname, '../../build/screenshots');
const site = new Site();
try {
  await site.start();
  const page = await site.open();
  const shoot = async (name: string, sight?: string | RegExp): Promise<void> => {
    if (sight) await see(page, sight);
    for (const colorScheme of ['light', 'dark'] as const) {
      await page.emulateMedia({ colorScheme });
      await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
    }
  };
  const press = (name: string): Promise<void> => button(page, name).click();
  const show = (route: string): Promise<unknown> => page.goto(`${site.url}#/${route}`);

  await logIn(page, 'admin', 'a wrong one');
  await shoot('login-failed', 'is wrong');
  await logIn(page, 'admin', password);
  await shoot('state-empty', 'no database yet');

  site.cli(['demo']);
  site.cli(['policy', 'set', 'Demo', 'Retail/Sales', '--by', 'month', '--column', 'date_key']);
  site.cli(['refresh', 'Demo']);
  const addSale = (day: number, product = 1): void =>
    appendFileSync(site.file('warehouse/sales/late.csv'), `900000,${day},${product},1,1,1,120.00,70.00\n`);
  for (const day of [20230314, 20241104, 20241230]) addSale(day);
  await page.reload();
  await press('Compare with source');
  await page.getByRole('option', { name: '2024-11, stale' }).hover();
  await shoot('state');
  await page.setViewportSize({ width: 720, height: 850 });
  await shoot('state-narrow');
  await page.setViewportSize(viewport);

  await follow(page, 'Process');
  await shoot('process-empty', 'No plan yet');
  await press('Plan');
  await shoot('process-plan', 'Finding out took');
  await press('Script');
  await press('Its plan as XMLA');
  await shoot('process-script', 'PartitionID');
  await press('Close');
  await press('Run');
  await shoot('process-done', 'Succeeded');

  await follow(page, 'Profiler');
  await shoot('profiler-empty', 'No trace');
  await press('Start');
  await shoot('profiler-loading', 'Waiting for events');
  await follow(page, 'Pivot');
  await putField(page, 'Categories', 'rows');
  await putField(page, 'Year', 'columns');
  await press('Margin');
  await page.getByRole('rowheader').nth(1).click();
  await press('Bars');
  await page.locator('.panel:not(.busy) canvas').waitFor();
  await shoot('pivot');
  await press('Filter Categories');
  await page.getByRole('dialog').getByRole('checkbox').first().check();
  await shoot('pivot-filter');
  await press('Cancel');
  await press('Remove Sales');
  await press('Remove Margin');
  await shoot('pivot-empty', 'Choose a measure');

  await follow(page, 'Query');
  await shoot('query-empty', 'Nothing has run');
  await write(page, 'MDX', '-- By place\nSELECT {[Measures].[Sale]} ON COLUMNS\nFROM [Retail]');
  await press('Run');
  await shoot('query-failed', 'was not found');
  await write(
    page,
    'MDX',
    'SELECT [Measures].AllMembers ON COLUMNS,\n  Descendants([Store].[Geography].[All]) ON ROWS\nFROM [Retail]\n',
  );
  await press('Run');
  await see(page, 'Austria');
  await page.getByLabel('MDX editor').click();
  await page.keyboard.type('WHERE [Date].[');
  await shoot('query', '[Date].[Calendar]');

  addSale(20240709, 4711);
  await follow(page, 'Process');
  await press('Run');
  await panel(page, 'Run').getByRole('grid').waitFor();
  await see(page.getByRole('treegrid'), 'Failed');
  await shoot('process-failed', 'What to do');
  await follow(page, 'Profiler');
  await page
    .getByRole('row', { name: /SQL SELECT/ })
    .last()
    .click();
  await shoot('profiler');
  await follow(page, 'State');
  await page.getByRole('option', { name: /, failed/ }).click();
  await shoot('state-failed-run');
  await follow(page, 'History');
  await page
    .getByRole('row', { name: /refreshChanges Succeeded/ })
    .first()
    .click();
  await page.locator('canvas').first().waitFor();
  await shoot('history', /partition '2024-11'/);
  await follow(page, 'Verify');
  await shoot('verify-empty', 'Not run yet');
  await press('Verify');
  await shoot('verify', 'Stored rows');
  await follow(page, 'Versions');
  await shoot('versions', 'Committed');
  await page
    .getByRole('button', { name: /^Roll back/ })
    .first()
    .click();
  await shoot('rollback', 'Rows then');
  await press('Cancel');
  await follow(page, 'Schedules');
  await press('New schedule…');
  await page.getByLabel('Name').fill('nightly');
  await shoot('schedules-empty');
  await press('Save');
  await shoot('schedules', 'Next run');
  await follow(page, 'Backups');
  await shoot('backups-empty', 'No backups');
  await press('Back up…');
  await press('Back up');
  await shoot('backups', 'Written');

  const days = deployDaily(site, 5000);
  await show('process/Daily');
  await page.reload();
  await page.getByLabel('Type').selectOption('ProcessFull');
  await press('Plan');
  await press('Run');
  await shoot('process-running', /[1-9]\d* steps done/);
  await press('Cancel the run');
  await see(page, 'Cancelled');
  site.cli(['process', 'Daily', ...days.slice(-500).filter((_, place) => place % 97 > 3)]);
  await page.reload();
  await follow(page, 'State');
  await shoot('state-daily', '5,000 partitions');

  // Each view while the server keeps it waiting, and once it cannot be reached.
  const views = ['state', 'process', 'history', 'pivot', 'query', 'profiler'];
  const begin = async (view: string): Promise<void> => {
    await show(`${view}/Demo`);
    if (view === 'query' || view === 'profiler') await press(view === 'query' ? 'Run' : 'Start');
  };
  const release = await hold(page, /./);
  for (const view of views.slice(0, -1)) {
    await begin(view);
    await shoot(`${view}-loading`, /(Loading|Running)…/);
  }
  release();
  await page.route('**/xmla', (route) => route.abort());
  await page.reload();
  for (const view of views) {
    await begin(view);
    await page.getByRole('alert').first().waitFor();
    await shoot(`${view}-unreachable`);
  }
  if (site.faults.length > 0) throw new Error(site.faults.join('\n'));
} finally {
  await site.stop();
}
