// The real server on loopback, with the databases of `cubekiln demo`, and a browser to visit it.

import assert from 'node:assert/strict';
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { chromium, type Browser, type BrowserContextOptions, type Locator, type Page } from 'playwright-core';

const program = process.env.CUBEKILN_PROGRAM ?? join(import.meta.dirname, '../../build/release/cubekiln');
export const password = 'open sesame';
export const viewport = { width: 1360, height: 850 };

export const browserPath =
  process.env.CUBEKILN_BROWSER ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export const noBrowser = 'There is no chromium on PATH. Install it, or name a browser in CUBEKILN_BROWSER.';

export class Site {
  readonly folder = mkdtempSync(join(tmpdir(), 'cubekiln-console-'));
  /** Script errors, breaches of the page's policy, and requests to other hosts. */
  readonly faults: string[] = [];
  url = '';
  #server: ChildProcess | undefined;
  #browser: Browser | undefined;

  /** The path of one of the demo's files. */
  file(name: string): string {
    return join(this.folder, 'demo', name);
  }

  cli(words: string[], input = ''): string {
    return execFileSync(program, [...words, '--data', this.folder], { input, encoding: 'utf8', stdio: 'pipe' });
  }

  operate(command: object): void {
    this.cli(['exec', '-'], JSON.stringify(command));
  }

  async start(): Promise<void> {
    assert.ok(browserPath, noBrowser);
    const server = (this.#server = spawn(program, ['serve', '--data', this.folder, '--listen', '127.0.0.1:0'], {
      env: { ...process.env, CUBEKILN_ADMIN_PASSWORD: password },
      stdio: ['ignore', 'pipe', 'ignore'],
    }));
    let said = '';
    for await (const piece of server.stdout.iterator({ destroyOnReturn: false })) {
      said += String(piece);
      this.url = /The console is at (\S+)\n/.exec(said)?.[1] ?? '';
      if (this.url) break;
    }
    assert.ok(this.url, 'The server did not start.');
    this.#browser = await chromium.launch({ executablePath: browserPath, args: ['--disable-gpu', '--disable-quic'] });
  }

  async stop(): Promise<void> {
    await this.#browser?.close();
    if (this.#server?.kill()) await once(this.#server, 'exit');
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** A page in a browser that has never been here. */
  async blank(options?: BrowserContextOptions): Promise<Page> {
    assert.ok(this.#browser);
    const context = await this.#browser.newContext({
      viewport,
      reducedMotion: 'reduce',
      ...options,
    });
    context.setDefaultTimeout(20_000);
    // A newer build of web/ can stand in for the one in the program, under the program's own headers.
    const files = process.env.CUBEKILN_CONSOLE_FILES;
    if (files) {
      const policy = (await fetch(this.url)).headers.get('Content-Security-Policy') ?? '';
      await context.route(/\/(assets\/.*)?$/, (route) => {
        const path = join(files, new URL(route.request().url()).pathname.replace(/\/$/, 'index.html'));
        return route.fulfill({ path, headers: { 'Content-Security-Policy': policy } });
      });
    }
    const page = await context.newPage();
    page.on('pageerror', (error) => this.faults.push(error.stack ?? error.message));
    page.on('console', (message) => {
      if (/Content Security Policy|Trusted/.test(message.text())) this.faults.push(message.text());
    });
    page.on('request', (request) => {
      if (/^https?:/.test(request.url()) && !request.url().startsWith(this.url)) this.faults.push(request.url());
    });
    return page;
  }

  async open(): Promise<Page> {
    const page = await this.blank();
    await page.goto(this.url);
    return page;
  }

  async visit(user = 'admin'): Promise<Page> {
    const page = await this.open();
    await logIn(page, user, password);
    await button(page, 'Log out').waitFor();
    return page;
  }
}

export async function logIn(page: Page, user: string, secret: string): Promise<void> {
  await page.getByLabel('User').fill(user);
  await page.getByLabel('Password').fill(secret);
  await page.keyboard.press('Enter');
}

export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole('button', { name, exact: true });
export const panel = (page: Page, name: string): Locator => page.getByRole('region', { name, exact: true });
export const follow = (page: Page, name: string): Promise<void> =>
  page.getByRole('link', { name, exact: true }).click();

/** Waits until a text is in sight. */
export const see = (within: Page | Locator, text: string | RegExp): Promise<void> =>
  within.getByText(text).first().waitFor();

export async function write(page: Page, language: string, text: string): Promise<void> {
  await button(page, language).click();
  await page.getByLabel(`${language} editor`).click();
  await page.keyboard.press('Control+a');
  await page.keyboard.insertText(text);
}

export async function putField(page: Page, field: string, zone: string): Promise<void> {
  await button(page, `Put ${field} on ${zone}`).click();
}

/** Holds back the page's XMLA requests that match, until the function that is returned lets them go. */
export async function hold(page: Page, pattern: RegExp): Promise<() => void> {
  const { promise, resolve } = Promise.withResolvers<undefined>();
  await page.route('**/xmla', async (route) => {
    if (pattern.test(route.request().postData() ?? '')) await promise;
    await route.fallback();
  });
  return () => resolve(undefined);
}
