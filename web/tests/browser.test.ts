// The console in a real browser, against the real server. The tests tell one story, so they run in order.

import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { after, afterEach, before, beforeEach, suite, test } from 'node:test';
import type { Locator, Page } from 'playwright-core';
import { deployDaily } from './daily.ts';
import { browserPath, button, follow, logIn, noBrowser, panel, password, putField, see, Site, write } from './site.ts';

const markup = '<img src=x onerror=alert(1)>';
const formula = '=HYPERLINK("x")]';

suite(
  'the console',
  { skip: !browserPath && process.env.CI !== 'true' && `Skipping the browser's tests. ${noBrowser}` },
  () => {
    let site: Site;
    let page: Page;
    let firstTotal: string;
    let hasFailed = false;

    const lateSales = (): string => site.file('warehouse/sales/late.csv');
    /** The total of all sales, added up from the source's files, as the cube formats it. */
    const sourceTotal = (): string => {
      const lines = [site.file('warehouse/sales/sales.csv'), lateSales()].flatMap((file) =>
        readFileSync(file, 'utf8').trim().split('\n').slice(1),
      );
      const cents = lines.reduce((sum, line) => sum + Math.round(100 * Number(line.split(',')[6])), 0);
      return `$${Math.round(cents / 100).toLocaleString('en-US')}`;
    };
    const tile = (name: string): Locator => page.getByRole('option', { name, exact: true });
    const heading = (name: string): Locator => page.getByRole('rowheader', { name, exact: true });
    const dialog = (): Locator => page.getByRole('dialog');
    const download = async (): Promise<string> => {
      const [file] = await Promise.all([page.waitForEvent('download'), button(page, 'CSV').click()]);
      return readFileSync(await file.path(), 'utf8');
    };
    /** Presses Tab until the focus is on the target. */
    const tabTo = async (target: Locator): Promise<void> => {
      await target.waitFor();
      for (let presses = 0; !(await target.evaluate((element) => element.matches(':focus'))); presses++) {
        assert.ok(presses < 120, 'Tab does not reach it.');
        await page.keyboard.press('Tab');
      }
    };
    const pressOn = async (target: Locator, ...keys: string[]): Promise<void> => {
      await tabTo(target);
      for (const key of keys) await page.keyboard.press(key);
    };

    before(async () => {
      site = new Site();
      await site.start();
      site.cli(['demo']);
      firstTotal = sourceTotal();
    });
    // After one failure, the others would only wait for their timeouts.
    beforeEach(() => assert.ok(!hasFailed, 'An earlier step has failed.'));
    afterEach((context) => {
      hasFailed ||= 'passed' in context && !context.passed;
      assert.deepEqual(site.faults.splice(0), []);
    });
    after(() => site.stop());

    test('logs in with the right password only, and keeps its cookie from scripts', async () => {
      page = await site.open();
      await logIn(page, 'admin', 'a wrong one');
      await see(page.getByRole('alert'), 'The user or the password is wrong.');
      await logIn(page, 'admin', password);
      await tile('2024, fresh').waitFor();
      assert.equal(await page.evaluate(() => document.cookie), '');
      // What a forged request would have: the cookie alone.
      assert.equal((await page.request.get(`${site.url}api/session`)).status(), 401);
      await page.reload();
      await see(page.getByRole('treegrid'), '91,325');
    });

    test('finds a stale partition', async () => {
      appendFileSync(
        site.file('warehouse/stores/late.csv'),
        `26,One,One,${markup}\n27,Two,Two,"${formula.replaceAll('"', '""')}"\n`,
      );
      appendFileSync(lateSales(), '900001,20230615,1,26,1,1,1000.00,1.00\n900002,20230616,1,27,1,1,234.00,1.00\n');
      await button(page, 'Compare with source').click();
      await tile('2023, stale').hover();
      await see(panel(page, 'Timeline'), 'the source has 2 rows more');
      await tile('2022, fresh').waitFor();
      await tile('Store, stale').waitFor();
    });

    test('plans a refresh, writes it as XMLA and runs it', async () => {
      await button(page, 'Refresh or process…').click();
      await button(page, 'Plan').click();
      await see(panel(page, 'Plan').getByRole('row', { name: /^Load partition '2023'/ }), '81,351');
      await button(page, 'Script').click();
      await button(page, 'Its plan as XMLA').click();
      await see(dialog(), '<PartitionID>2023</PartitionID>');
      await page.keyboard.press('Escape');
      await button(page, 'Run').click();
      await see(panel(page, 'Run'), 'Succeeded');
      await see(panel(page, 'Run').getByRole('row', { name: /partition '2023'/ }), '81,351');
      await follow(page, 'State');
      await tile('2023, fresh').waitFor();
    });

    test('shows the new total in the pivot, drags, drills, filters and charts', async () => {
      await follow(page, 'Pivot');
      assert.notEqual(sourceTotal(), firstTotal);
      await see(page.getByRole('grid'), sourceTotal());
      const field = panel(page, 'Fields').getByRole('listitem').filter({ hasText: 'Geography' });
      await field.dragTo(page.getByRole('group', { name: 'Rows' }));
      await heading('Austria').click();
      await heading('Innsbruck').waitFor();
      await putField(page, 'Year', 'filters');
      await button(page, 'Filter Year').click();
      await dialog().getByLabel('2023').check();
      await button(page, 'Apply').click();
      await heading('Austria').waitFor({ state: 'detached' });
      await button(page, 'Bars').click();
      await page.getByRole('img', { name: 'Chart of Sales' }).locator('canvas').waitFor();
    });

    test('keeps members that look like a tag or a formula as text', async () => {
      await see(page.getByRole('row').filter({ has: heading(markup) }), '$1,000');
      await heading(formula).click();
      await heading('Two').waitFor();
      await button(page, 'Filter Geography').click();
      await dialog().getByRole('searchbox').fill('("x');
      await dialog().getByLabel('Canada').waitFor({ state: 'detached' });
      await dialog().getByLabel(formula).check();
      await dialog().getByRole('searchbox').fill('<IMG');
      await dialog().getByLabel(markup).check();
      await button(page, 'Apply').click();
      await see(page.getByRole('grid'), '$1,234');
      assert.equal(await page.locator('main img').count(), 0);
      const csv = await download();
      assert.match(csv, /^"<img src=x onerror=alert\(1\)>",1000\b/m);
      assert.match(csv, /^"'=HYPERLINK\(""x""\)\]",234\b/m);
      await button(page, 'Remove Geography').click();
      await button(page, 'Remove Year').click();
    });

    test('shows a key error with its value and advice, and marks its partition', async () => {
      const sound = readFileSync(lateSales());
      appendFileSync(lateSales(), '900003,20220301,99999,1,1,1,5.00,1.00\n');
      await follow(page, 'State');
      await tile('2022, fresh').click();
      await button(page, 'Process 1 object…').click();
      await page.getByLabel('Type').selectOption('ProcessFull');
      assert.ok(await button(page, 'Run').isDisabled());
      await button(page, 'Plan').click();
      await see(panel(page, 'Plan'), "partition '2022'");
      await button(page, 'Run').click();
      const row = page.getByRole('table', { name: 'Key errors' }).getByRole('row').nth(1);
      await row.waitFor();
      const [problem, table, column, value, attribute, advice] = await row.getByRole('cell').allInnerTexts();
      assert.match(problem ?? '', /^Key not found/);
      assert.match(table ?? '', /sales\spartition '2022'/);
      assert.deepEqual([column, value, attribute], ['product_key', '99999', 'Product / Product']);
      assert.match(advice ?? '', /Add the member to the source of 'Product'/);
      await follow(page, 'State');
      await tile('2022, failed').waitFor();
      await tile('2024, fresh').waitFor();
      writeFileSync(lateSales(), sound);
    });

    test('rolls back, by keyboard alone', async () => {
      await pressOn(page.getByRole('link', { name: 'History' }), 'Enter');
      await see(page.getByRole('table', { name: 'Key errors' }), '99999');
      await pressOn(page.getByRole('grid', { name: 'Runs' }), 'ArrowDown', 'Enter');
      await see(page.getByRole('grid', { name: 'Steps of the run' }), "dimension 'Store'");
      await pressOn(page.getByRole('link', { name: 'Versions' }), 'Enter');
      await pressOn(button(page, 'Compare version 3'), 'Enter');
      await see(dialog(), '1,234');
      await page.keyboard.press('Escape');
      await pressOn(button(page, 'Roll back to version 3'), 'Enter');
      await see(dialog(), "partition '2023'");
      await pressOn(button(dialog(), 'Roll back'), 'Enter');
      await see(page, 'Returned to version 3, as the new version 5.');
      await pressOn(page.getByRole('link', { name: 'Pivot' }), 'Enter');
      await see(page.getByRole('grid'), firstTotal);
    });

    test('drills and picks objects by keyboard', async () => {
      await pressOn(button(page, 'Put Calendar on rows'), 'Enter');
      await heading('2022').waitFor();
      await pressOn(page.getByRole('grid'), 'ArrowDown', 'Enter');
      await heading('January 2022').waitFor();
      await pressOn(page.getByRole('link', { name: 'State' }), 'Enter');
      await pressOn(page.getByRole('listbox', { name: 'Sales' }), 'End', 'Space');
      await pressOn(page.getByRole('treegrid'), 'Space');
      await button(page, 'Process 3 objects…').waitFor();
      await pressOn(button(page, 'Clear selection'), 'Enter');
    });

    test('verifies, schedules, backs up and restores', async () => {
      await follow(page, 'History');
      await follow(page, 'Verify');
      await button(page, 'Verify').click();
      await see(page.getByRole('row', { name: /Retail\/Sales\/2023/ }), 'Stale');

      await follow(page, 'Schedules');
      await button(page, 'New schedule…').click();
      await page.getByLabel('Name').fill('leap');
      await page.getByLabel('Cron line').fill('61 2 * * *');
      await button(page, 'Save').click();
      await see(dialog().getByRole('alert'), '61');
      await page.getByLabel('Cron line').fill('0 3 29 2 *');
      await page.getByLabel('Retries').fill('5');
      await button(page, 'Save').click();
      await button(page, 'Remove leap').click();
      assert.match(site.cli(['schedule', 'list', 'Demo']), /0 3 29 2 \*/);
      await button(dialog(), 'Remove').click();
      await see(page, 'No schedules');

      await follow(page, 'Backups');
      await button(page, 'Back up…').click();
      await page.getByLabel('File', { exact: true }).fill('demo.abf');
      await button(dialog(), 'Back up').click();
      await button(page, 'Restore demo.abf').click();
      await page.getByLabel('As the database').fill('Second/copy');
      await button(dialog(), 'Restore').click();
      await page.getByLabel('Database', { exact: true }).selectOption('Second/copy');
      await follow(page, 'State');
      await tile('2024, loaded').waitFor();
      await page.getByLabel('Database', { exact: true }).selectOption('Demo');
    });

    test('completes names, marks an error in place, and answers each language', async () => {
      await follow(page, 'Profiler');
      await button(page, 'Start').click();
      await see(page, 'Waiting for events');
      await follow(page, 'Query');
      await write(page, 'MDX', 'SELECT [Measures].[Sale] ON 0 FROM Retail');
      await page.keyboard.press('Control+Enter');
      await see(page.locator('.cm-lintRange-error'), '[Sale]');
      await write(page, 'MDX', 'SELECT ');
      await page.keyboard.type('[Measures].[Qua');
      await page.getByRole('option', { name: /Quantity/, selected: true }).waitFor();
      await page.keyboard.press('Tab');
      await page.keyboard.insertText(' ON 0, [Product].[Category].Members ON 1 FROM [Retail]');
      await page.keyboard.press('Control+Enter');
      await page.getByRole('columnheader', { name: 'Quantity' }).waitFor();

      await write(
        page,
        'XMLA',
        '<Discover xmlns="urn:schemas-microsoft-com:xml-analysis"><RequestType>DBSCHEMA_CATALOGS</RequestType><Restrictions/><Properties/></Discover>',
      );
      await button(page, 'Run').click();
      await see(page.getByRole('grid'), 'Second/copy');
      await write(page, 'DMX', 'SELECT ');
      await page.keyboard.type('PredictProb');
      await page.getByRole('option', { name: /PredictProbability/ }).waitFor();
      await page.getByLabel('Database', { exact: true }).selectOption('Tabular');
      await write(
        page,
        'TMSL',
        '{"refresh": {"type": "full", "objects": [{"database": "Tabular", "table": "Store"}]}}',
      );
      await button(page, 'Run').click();
      await see(page, 'It succeeded.');
      await write(page, 'DAX', 'EVALUATE ROW("Text", "-1+1", "Number", -2) EVALUATE VALUES(Store[Country])');
      await button(page, 'Run').click();
      await button(page, 'Table 2').waitFor();
      assert.equal(await download(), '\uFEFF"[Text]","[Number]"\r\n"\'-1+1",-2\r\n');
      await button(page, 'Table 2').click();
      await page.getByRole('gridcell', { name: markup }).waitFor();
    });

    test('has traced the SQL and the aggregation of that work', async () => {
      await follow(page, 'Profiler');
      await page.getByLabel('Text').fill('aggregation');
      await see(page.getByRole('grid'), "Aggregation 'Monthly' of 'Sales'");
      await page.getByLabel('Text').fill('sql');
      await page
        .getByRole('row', { name: /SQL SELECT/ })
        .first()
        .click();
      await see(panel(page, 'SQL'), /AS "store_key"/);
      await button(page, 'Stop').click();
    });

    test('appends the rows of a query, with XMLA and with TMSL', async () => {
      const added = readFileSync(lateSales(), 'utf8').match(/^\d+,20241231,/gm)?.length ?? 0;
      for (const [database, partition, rows] of [
        ['Demo', '2024', 91_325],
        ['Tabular', 'Sales', 243_603],
      ] as const) {
        await page.goto(`${site.url}#/process/${database}`);
        const row = page.getByRole('row', { name: new RegExp(`^${partition} \\w+$`) });
        await row.click();
        await page.getByLabel('Type').selectOption('ProcessAdd');
        await page.getByLabel('The query of the rows').fill('SELECT * FROM sales WHERE date_key > 20241230 AND 1 < 2');
        await button(page, 'Plan').click();
        await button(page, 'Run').click();
        await see(panel(page, 'Run'), 'Succeeded');
        await follow(page, 'State');
        await see(page.getByRole('treegrid'), (rows + added).toLocaleString('en-US'));
      }
    });

    test('shows the steps of a long run as they happen, and cancels it', async () => {
      deployDaily(site, 5000);
      await page.goto(`${site.url}#/process/Daily`);
      await page.reload();
      for (const type of ['refreshChanges', 'ProcessFull']) {
        await page.getByLabel('Type').selectOption(type);
        if (type === 'ProcessFull') await button(page, 'Plan').click();
        await button(page, 'Run').click();
        if (type === 'ProcessFull') await page.getByRole('grid', { name: 'Steps of the run' }).waitFor();
        await button(page, 'Cancel the run').click();
        await see(panel(page, 'Run').getByRole('status'), 'Cancelled');
      }
      await follow(page, 'State');
      await button(page, 'Empty 5,000').waitFor();
    });

    test('shows a reader only what its role allows, until its password changes', async () => {
      site.operate({ addUser: { user: 'ann', password } });
      const tablePermissions = [{ name: 'Store', filterExpression: 'Store[Country] = "France"' }];
      const role = { name: 'France', modelPermission: 'read', members: [{ memberName: 'ann' }], tablePermissions };
      site.operate({ create: { parentObject: { database: 'Tabular' }, role } });
      const hers = await site.visit('ann');
      assert.deepEqual(await hers.getByRole('navigation', { name: 'Views' }).getByRole('link').allInnerTexts(), [
        'Pivot',
        'Query',
      ]);
      assert.deepEqual(await hers.getByLabel('Database').getByRole('option').allInnerTexts(), ['Tabular']);
      await putField(hers, 'Country', 'rows');
      await see(hers.getByRole('grid'), 'France');
      assert.deepEqual(await hers.getByRole('rowheader').allInnerTexts(), ['All', 'France']);
      site.operate({ setPassword: { user: 'ann', password: 'another one' } });
      await putField(hers, 'Year', 'columns');
      await see(hers, 'Your session has ended.');
    });

    test('lets one who may only process refresh, with no history and no data', async () => {
      site.operate({ addUser: { user: 'loader', password } });
      const role = { name: 'Loaders', modelPermission: 'refresh', members: [{ memberName: 'loader' }] };
      site.operate({ create: { parentObject: { database: 'Tabular' }, role } });
      const theirs = await site.visit('loader');
      await button(theirs, 'Compare with source').click();
      await theirs.getByRole('option', { name: 'Sales, stale' }).waitFor();
      assert.equal(await theirs.getByRole('link', { name: /Pivot|Profiler/ }).count(), 0);
      await follow(theirs, 'Process');
      await button(theirs, 'Run').click();
      // A reload would lose the rows that were appended above, and only an administrator may overrule that guard.
      await see(panel(theirs, 'Run').getByRole('status'), 'Refused');
      assert.equal(await theirs.getByLabel('Allow data loss').count(), 0);
      await theirs.getByLabel('Type').selectOption('ProcessFull');
      await button(theirs, 'Plan').click();
      await button(theirs, 'Run').click();
      await see(panel(theirs, 'Run'), 'Succeeded');
      await follow(theirs, 'History');
      await see(theirs, 'No schedules');
      assert.equal(await theirs.getByRole('link', { name: 'Runs' }).count(), 0);
      await theirs.context().close();
    });

    test('logs out for good', async () => {
      const [cookie] = await page.context().cookies();
      const proof = await page.evaluate(() => localStorage.getItem('cubekiln.proof') ?? '');
      const headers = { Cookie: `${cookie?.name ?? ''}=${cookie?.value ?? ''}`, 'X-CSRF-Token': proof };
      const status = async (): Promise<number> => (await fetch(`${site.url}api/session`, { headers })).status;
      assert.equal(await status(), 200);
      await button(page, 'Log out').click();
      await button(page, 'Log in').waitFor();
      assert.equal(await status(), 401);
    });
  },
);
