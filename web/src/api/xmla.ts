// XMLA requests.

import { piecesOf, request, textOf } from './http.ts';
import { checked, errorCodes, readAnswer, readSchema, rowsOf, type Answer, type Row } from './results.ts';
import { escapeXml, parseXml, textElements } from './xml.ts';

export type Properties = Record<string, string | number | undefined>;

const xmlaSpace = 'urn:schemas-microsoft-com:xml-analysis';
export const planOnly: Properties = { ImpactAnalysis: 'true' };

export function envelope(body: string, header = ''): string {
  const start = '<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/">';
  return `${start}${header && `<Header>${header}</Header>`}<Body>${body}</Body></Envelope>`;
}

function method(name: string, inside: string, properties: Properties = {}): string {
  const list = textElements({ SspropInitAppName: 'Cubekiln console', ...properties });
  return `<${name} xmlns="${xmlaSpace}">${inside}<Properties><PropertyList>${list}</PropertyList></Properties></${name}>`;
}

const engineCommand = (name: string, inside = ''): string =>
  `<Command><${name} xmlns="http://schemas.microsoft.com/analysisservices/2003/engine">${inside}</${name}></Command>`;

const statement = (text: string): string => `<Command>${textElements({ Statement: text })}</Command>`;

const post = (body: string, init?: RequestInit): Promise<Response> =>
  request('xmla', { method: 'POST', body, ...init }, 'text/xml; charset=utf-8');

/** Sends a whole SOAP envelope. Errors are in the answer. Aborting cancels the server's work. */
export async function send(body: string, signal?: AbortSignal): Promise<Answer> {
  return readAnswer(await textOf(await post(body, { signal })));
}

export async function discover(type: string, restrictions: Properties, signal?: AbortSignal): Promise<Row[]> {
  const list = `<Restrictions><RestrictionList>${textElements(restrictions)}</RestrictionList></Restrictions>`;
  const body = method('Discover', textElements({ RequestType: type }) + list);
  return rowsOf(checked(await send(envelope(body), signal)).rowsets[0]);
}

/** Runs a query, or a command in XML or JSON. Throws if it fails. */
export async function execute(text: string, properties?: Properties, signal?: AbortSignal): Promise<Answer> {
  return checked(await send(envelope(method('Execute', statement(text), properties)), signal));
}

export interface Report {
  rows: Row[];
  warnings: string[];
}

export const reportOf = (answer: Answer): Report => ({
  rows: answer.rowsets.flatMap(rowsOf),
  warnings: answer.warnings,
});

/** Runs a TMSL command, or one of Cubekiln's operations. */
export async function operate(command: object, properties?: Properties, signal?: AbortSignal): Promise<Report> {
  return reportOf(await execute(JSON.stringify(command), properties, signal));
}

/** Statements that share their definitions and transaction, and that can be cancelled with a sure outcome. */
export class Session {
  #id: Promise<string> | undefined;
  #knownId: string | undefined;
  #isCancelled = false;

  constructor() {
    addEventListener('pagehide', () => void this.end());
  }

  /** Errors are in the answer. */
  async execute(text: string, properties?: Properties): Promise<Answer> {
    this.#isCancelled = false;
    const header = await this.#header();
    if (this.#wasCancelled()) {
      return { rowsets: [], warnings: [], errors: [{ code: errorCodes.cancelled, text: 'It was cancelled.' }] };
    }
    const answer = await send(envelope(method('Execute', statement(text), properties), header));
    // An expired session is reported once, as it may have held a transaction. The next statement begins another.
    const [error] = answer.errors;
    if (error?.code === errorCodes.notFound && error.text.includes(this.#knownId ?? '')) this.#forget();
    return answer;
  }

  async cancel(): Promise<void> {
    this.#isCancelled = true;
    checked(await send(envelope(method('Execute', engineCommand('Cancel')), await this.#header())));
  }

  /** Rolls back what is open. The request outlives the page. */
  async end(): Promise<void> {
    if (this.#knownId === undefined) return;
    const header = `<EndSession xmlns="${xmlaSpace}" SessionId="${escapeXml(this.#knownId)}"/>`;
    this.#forget();
    // If this fails, the session expires by itself.
    await post(envelope(method('Execute', statement('')), header), { keepalive: true }).catch(() => undefined);
  }

  #wasCancelled(): boolean {
    return this.#isCancelled;
  }

  #forget(): void {
    this.#id = this.#knownId = undefined;
  }

  async #header(): Promise<string> {
    this.#id ??= send(envelope(method('Execute', statement('')), `<BeginSession xmlns="${xmlaSpace}"/>`))
      .then((answer) => (this.#knownId = checked(answer).sessionId ?? ''))
      .catch((error: unknown) => {
        this.#forget();
        throw error;
      });
    return `<Session xmlns="${xmlaSpace}" SessionId="${escapeXml(await this.#id)}"/>`;
  }
}

/** The events of a trace that lasts as long as this is read. The first batch is empty, and says that it has begun. */
export async function* subscribe(events: number[], signal: AbortSignal): AsyncGenerator<Row[]> {
  const list = events.map((id) => `<Event><EventID>${id}</EventID></Event>`).join('');
  const trace = `<ObjectDefinition><Trace><Events>${list}</Events></Trace></ObjectDefinition>`;
  const response = await post(envelope(method('Execute', engineCommand('Subscribe', trace))), { signal });
  let opening = '';
  let unread = '';
  let schema: ReturnType<typeof readSchema> | undefined;
  // Text has its `<` escaped, so these marks are found only as markup.
  const takeThrough = (mark: string): string => {
    const place = unread.lastIndexOf(mark);
    const taken = place < 0 ? '' : unread.slice(0, place + mark.length);
    unread = unread.slice(taken.length);
    return taken;
  };
  for await (const piece of piecesOf(response)) {
    unread += piece;
    if (!schema) {
      opening = takeThrough('</xsd:schema>');
      if (!opening) continue;
      schema = readSchema(parseXml(opening.slice(opening.indexOf('<xsd:schema'))));
      yield [];
    }
    const rows = parseXml(takeThrough('</row>')).children.map(schema[1]);
    if (rows.length > 0) yield rowsOf({ columns: schema[0], rows });
  }
  checked(readAnswer(opening + unread));
}
