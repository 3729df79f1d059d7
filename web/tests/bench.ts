// Times how soon the console shows what it has received. docs/performance.md has the method and the figures.

import type { Page } from 'playwright-core';
import { deployDaily } from './daily.ts';
import { button, putField, see, Site } from './site.ts';

const runs = 7;

interface Timing {
  /** When the last byte of the largest XMLA answer arrived, and when the frame that shows it was done. */
  arrived: number;
  painted: number;
  /** Of the navigation, or of the last click or key. */
  began: number;
}

/** Runs in the page. It leaves a promise of the time at which an element matches and has the text. */
function watch([selector, text]: readonly [string, string]): void {
  const { promise, resolve } = Promise.withResolvers<Timing>();
  let began = 0;
  for (const type of ['click', 'keydown']) addEventListener(type, (event) => (began = event.timeStamp), true);
  performance.clearResourceTimings();
  const finish = (): void => {
    const painted = performance.now();
    const requests = performance.getEntriesByType('resource') as PerformanceResourceTiming[];
    const [largest] = requests
      .filter(({ name }) => name.endsWith('/xmla'))
      .sort((one, other) => other.decodedBodySize - one.decodedBodySize);
    resolve({ arrived: largest?.responseEnd ?? NaN, painted, began });
  };
  const look = (): void => {
    // A task that is queued in a frame's callback runs after that frame's layout and paint.
    if (document.querySelector(selector)?.closest('section')?.textContent.includes(text)) setTimeout(finish);
    else requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
  Object.assign(window, { timing: promise });
}

async function measure(name: string, once: () => Promise<Page>): Promise<void> {
  const timings: Timing[] = [];
  for (let run = 0; run < runs; run++) {
    const page = await once();
    timings.push(await page.evaluate<Timing>('timing'));
    await page.context().close();
  }
  const spread = (of: (timing: Timing) => number): string => {
    const sorted = timings.map((timing) => Math.round(of(timing))).sort((one, other) => one - other);
    return `${sorted[runs >> 1] ?? 0} ms (at most ${sorted.at(-1) ?? 0})`;
  };
  console.log(
    `${name}: ${spread((one) => one.painted - one.arrived)} after its data, ${spread((one) => one.painted - one.began)} in all`,
  );
}

/** A load of the page, with a login but with nothing in the browser's cache. */
async function firstView(database: string): Promise<Page> {
  const login = await site.visit();
  const storageState = await login.context().storageState();
  await login.context().close();
  const page = await site.blank({ storageState });
  await page.addInitScript(watch, ['[role=treegrid] [role=gridcell]', 'Sales'] as const);
  await page.goto(`${site.url}#/state/${database}`);
  return page;
}

const site = new Site();
try {
  await site.start();
  site.cli(['demo']);
  const days = deployDaily(site, 5000);
  site.cli(['process', 'Daily']);
  await measure('First view', () => firstView('Demo'));
  await measure(`First view of ${days.length} partitions`, () => firstView('Daily'));

  // The day and product of some sale, each with two measures.
  const counted = site.cli(
    ['exec', '-', '--database', 'Demo', '--format', 'csv'],
    'WITH MEMBER N AS NonEmpty([Date].[Day].Members * [Product].[Product].Members, [Measures].[Sales]).Count SELECT N ON 0 FROM Retail',
  );
  const cells = `${(2 * Number(counted.trim().split('\n')[1])).toLocaleString('en-US')} cells`;
  await measure(`Pivot of ${cells}`, async () => {
    const page = await site.visit();
    await page.goto(`${site.url}#/pivot/Demo`);
    await putField(page, 'Product', 'columns');
    await button(page, 'Cost').click();
    await see(page, '290 cells');
    await page.evaluate(watch, ['[role=rowheader]', cells] as const);
    await putField(page, 'Day', 'rows');
    return page;
  });
} finally {
  await site.stop();
}
