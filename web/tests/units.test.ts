// What needs no browser.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readAnswer, type Row } from '../src/api/results.ts';
import { escapeXml, find, parseXml } from '../src/api/xml.ts';
import { keyErrorIn, sortMessages } from '../src/history/keyErrors.ts';
import { toCsv } from '../src/lib/csv.ts';
import { sheetOfCellset, sheetOfRowset } from '../src/lib/sheet.ts';
import { assess, recentOf } from '../src/model/health.ts';
import { inventoryOf, type Inventory } from '../src/model/inventory.ts';
import { runOf } from '../src/model/runs.ts';
import { commandOf, firstOrder } from '../src/process/order.ts';
import { layOut, periodIn } from '../src/state/layout.ts';

const awkward = `a<b>&"c'\r\n]]>😀`;

function inventory(partitions: Row[]): Inventory {
  const object = (type: string, name: string): Row => ({
    OBJECT_TYPE: type,
    OBJECT_ID: name,
    OBJECT_NAME: name,
    STATE: 'Processed',
  });
  const loaded = { LAST_PROCESSED: '2025-01-02T00:00:00', ROWS: '1' };
  const parts = partitions.map((row, place) => ({ ...object('Partition', `P${place}`), ...loaded, ...row }));
  return inventoryOf([object('Database', 'D'), object('Cube', awkward), object('MeasureGroup', 'G'), ...parts]);
}

test('XML keeps any text, and an answer that is cut short is an error', () => {
  const element = find(parseXml(`<x:a y:b="${escapeXml(awkward)}">${escapeXml(awkward)}&#x41;<c/></x:a>`), 'a');
  assert.deepEqual([element?.attributes.b, element?.text], [awkward, `${awkward}A`]);
  for (const text of ['<a><b></b>', '<a></a', '<a b="', '</a>']) assert.throws(() => parseXml(text), /answer is/);
  assert.throws(() => readAnswer('<html></html>'), /not XMLA/);
});

test('CSV disarms formulas, and keeps the digits of numbers', () => {
  const texts = ['=1', '+1', '-1', '@a', '\t1', ' =1', '＝1', 'a"b,\n', ''];
  const rows = [
    ...texts.map((text) => [{ text, isNumber: false }]),
    [{ text: '-12345678901234567890.12', isNumber: true }],
    [{ text: '-INF', isNumber: true }],
    [],
  ];
  assert.deepEqual(toCsv(sheetOfRowset({ columns: ['=A'], rows })).split('\r\n'), [
    ...[`"'=A"`, `"'=1"`, `"'+1"`, `"'-1"`, `"'@a"`, `"'\t1"`, `"' =1"`, `"'＝1"`, '"a""b,\n"', '""'],
    ...['-12345678901234567890.12', `"'-INF"`, '', ''],
  ]);
});

test('a third axis runs down the rows', () => {
  const axes = ['ab', 'cd', 'ef'].map((captions) => ({
    hierarchies: [`[${captions}]`],
    tuples: captions.split('').map((caption) => [{ uniqueName: caption, caption, level: 0, hasChildren: false }]),
  }));
  const cells = new Map([[5, { formatted: 'bcf' }]]);
  assert.equal(toCsv(sheetOfCellset({ axes, cells })).split('\r\n')[3], '"f","c",,"bcf"');
});

test('key errors come apart, with composite keys, nulls and quotes', () => {
  const cause =
    "Null key not allowed: table 'Sales', column 'Year', value 'O'Neil; x'; column 'Day', value NULL, for attribute 'Day' of dimension 'Date'.";
  const { keyErrors, others } = sortMessages(`${cause} Correct it.`, [
    `${cause} It was met in dimension 'Date'. Processing stopped.`,
    'Else.',
  ]);
  assert.deepEqual(others, ['Else.']);
  assert.deepEqual(
    keyErrors.map(({ keys, object }) => ({ keys, object })),
    [
      {
        keys: [
          { column: 'Year', value: "O'Neil; x" },
          { column: 'Day', value: 'NULL' },
        ],
        object: "dimension 'Date'",
      },
    ],
  );
  const tabular = keyErrorIn(
    "The column 'Store'[Key] has the duplicate value '7', which it may not: it is a key. Correct the source.",
  );
  assert.deepEqual([tabular?.table, tabular?.keys], ['Store', [{ column: 'Key', value: '7' }]]);
});

test('names give periods, and no tile hides another', () => {
  const days = (name: string): number[] | undefined => {
    const period = periodIn(name);
    return period && [period.from, period.to].map((share) => Math.round(share * 366));
  };
  assert.deepEqual(['Sales 2024', '2024-Q2', 'IS_202402', '2024Q10203'].map(days), [
    [0, 366],
    [91, 182],
    [31, 60],
    [33, 34],
  ]);
  for (const name of ['Other', '2024-13', '20240230', 'P12024']) assert.equal(days(name), undefined, name);
  const { strips } = layOut(['EU 2024', 'US 2024', 'EU 2023', 'Other'].map((name) => ({ name })));
  assert.deepEqual(
    strips.map(({ tiles }) => tiles.map(({ item }) => item.name)),
    [['EU 2023', 'EU 2024'], ['US 2024'], ['Other']],
  );
});

test('only a whole refresh or a comparison makes data fresh', () => {
  const objects = inventory([
    {},
    { REBOUND: '1' },
    { ROWS: '0' },
    { LAST_PROCESSED: undefined },
    { STORAGE_MODE: 'Rolap', ROWS: undefined },
  ]);
  const after = (...commands: string[]): (string | undefined)[] => {
    const { refreshedAt } = recentOf(
      commands.map((COMMAND) => runOf({ COMMAND, OUTCOME: 'Succeeded', START_TIME: '2025-01-03T00:00:00' })),
    );
    const verdicts = assess(objects, { refreshedAt, failures: [] });
    return objects.items.slice(3).map((item) => verdicts.get(item)?.health);
  };
  assert.deepEqual(after('refreshChanges'), ['fresh', 'stale', 'empty', 'empty', 'fresh']);
  assert.equal(after('refreshChanges last=2')[0], 'loaded');
  assert.equal(after('rollback version=1', 'refreshChanges')[0], 'loaded');
});

test('names and queries stay text in commands', () => {
  const objects = inventory([{}]);
  const picked = objects.items.slice(3);
  const command = commandOf({ ...firstOrder, type: 'ProcessAdd', query: awkward }, objects, picked);
  const binding = find(parseXml(command), 'Batch', 'Bindings', 'Binding');
  assert.deepEqual(
    [find(binding, 'CubeID')?.text, find(binding, 'Source', 'QueryDefinition')?.text],
    [awkward, awkward],
  );
  assert.deepEqual(JSON.parse(commandOf(firstOrder, objects, picked)), {
    refreshChanges: { database: 'D', objects: [`partition:${awkward}/G/P0`] },
  });
  assert.throws(() => commandOf({ ...firstOrder, type: 'ProcessAdd' }, objects, picked), /Give the query/);
});
