// What an XMLA answer holds: rowsets, cellsets, errors and warnings.

import { find, parseXml, writeXml, type XmlElement } from './xml.ts';

/** A number keeps the server's digits, as a double would lose those of a large sum. */
export interface Datum {
  text: string;
  isNumber: boolean;
}

export interface Rowset {
  columns: string[];
  rows: (Datum | undefined)[][];
}

/** By the names of the columns. A null is absent. */
export type Row = Record<string, string | undefined>;

export interface Member {
  uniqueName: string;
  caption: string;
  level: number;
  hasChildren: boolean;
}

export interface Axis {
  hierarchies: string[];
  tuples: Member[][];
}

export interface Cell {
  value?: Datum;
  formatted?: string;
  error?: string;
}

export interface Cellset {
  axes: Axis[];
  /** By ordinal. Empty cells are absent. */
  cells: Map<number, Cell>;
}

export interface Problem {
  code: number;
  text: string;
}

export interface Answer {
  rowsets: Rowset[];
  cellset?: Cellset;
  errors: Problem[];
  warnings: string[];
  sessionId?: string;
}

export const errorCodes = { notFound: 0xc1140004, cancelled: 0xc11c0002 };

const numberType = /(?:int|long|short|byte|double|float|decimal)$/i;

function readDatum(element: XmlElement, declaredType = ''): Datum {
  const text = element.children.length > 0 ? element.children.map((one) => writeXml(one)).join('\n') : element.text;
  return { text, isNumber: numberType.test(element.attributes.type ?? declaredType) };
}

/** Returns the names of a rowset's columns, and a reader of its rows. */
export function readSchema(root: XmlElement): [string[], (row: XmlElement) => Rowset['rows'][number]] {
  const type = find(root, 'schema')?.children.find((part) => part.attributes.name === 'row');
  const declared = (find(type, 'sequence')?.children ?? []).map((column) => column.attributes);
  const places = new Map(declared.map((column, place) => [column.name, place]));
  const readRow = (row: XmlElement): Rowset['rows'][number] => {
    const data = new Array<Datum | undefined>(declared.length);
    for (const element of row.children) {
      const place = places.get(element.name);
      if (place === undefined) continue;
      const datum = readDatum(element, declared[place]?.type);
      const earlier = data[place];
      data[place] = earlier ? { text: `${earlier.text}\n${datum.text}`, isNumber: false } : datum;
    }
    return data;
  };
  return [declared.map((column) => column.field ?? ''), readRow];
}

export function rowsOf(rowset: Rowset | undefined): Row[] {
  return (rowset?.rows ?? []).map((data) => {
    const row: Row = {};
    rowset?.columns.forEach((name, place) => (row[name] = data[place]?.text));
    return row;
  });
}

function readMember(element: XmlElement): Member {
  const text = (name: string): string => find(element, name)?.text ?? '';
  return {
    uniqueName: text('UName'),
    caption: text('Caption'),
    level: Number(text('LNum')),
    hasChildren: (Number(text('DisplayInfo')) & 0xffff) > 0,
  };
}

function readCell(element: XmlElement): Cell {
  const value = find(element, 'Value');
  const error = find(value, 'Error', 'Description')?.text;
  if (error !== undefined) return { error };
  return { value: value && readDatum(value), formatted: find(element, 'FmtValue')?.text };
}

function readCellset(root: XmlElement): Cellset {
  const infos = find(root, 'OlapInfo', 'AxesInfo')?.children ?? [];
  const axes = (find(root, 'Axes')?.children ?? [])
    .filter((axis) => axis.attributes.name !== 'SlicerAxis')
    .map((axis, place) => ({
      hierarchies: (infos[place]?.children ?? []).map((hierarchy) => hierarchy.attributes.name ?? ''),
      tuples: (find(axis, 'Tuples')?.children ?? []).map((tuple) => tuple.children.map(readMember)),
    }));
  const cells = new Map<number, Cell>();
  for (const cell of find(root, 'CellData')?.children ?? []) {
    cells.set(Number(cell.attributes.CellOrdinal), readCell(cell));
  }
  return { axes, cells };
}

export function readAnswer(text: string): Answer {
  const envelope = find(parseXml(text), 'Envelope');
  const response = find(envelope, 'Body')?.children[0];
  if (!response) throw new Error("The server's answer is not XMLA.");
  const sessionId = find(envelope, 'Header', 'Session')?.attributes.SessionId;
  const answer: Answer = { rowsets: [], errors: [], warnings: [], sessionId };
  const readMessages = (holder: XmlElement | undefined): void => {
    for (const { name, attributes } of holder?.children ?? []) {
      const description = attributes.Description ?? '';
      if (name === 'Warning') answer.warnings.push(description);
      else answer.errors.push({ code: Number(attributes.ErrorCode), text: description });
    }
  };
  readMessages(find(response, 'detail'));
  const results = find(response, 'return')?.children ?? [];
  for (const root of results.flatMap((result) => (result.name === 'root' ? [result] : result.children))) {
    readMessages(find(root, 'Messages'));
    if (find(root, 'OlapInfo')) {
      answer.cellset = readCellset(root);
    } else if (find(root, 'schema')) {
      const [columns, readRow] = readSchema(root);
      answer.rowsets.push({ columns, rows: root.children.filter((one) => one.name === 'row').map(readRow) });
    }
  }
  return answer;
}

/** Throws the answer's first error, which is the cause of any others. */
export function checked(answer: Answer): Answer {
  if (answer.errors[0]) throw new Error(answer.errors[0].text);
  return answer;
}

export const numberOf = (text: string | undefined): number | undefined => (text ? Number(text) : undefined);

/** Milliseconds since 1970, of a time in UTC. */
export const timeOf = (text: string | undefined): number | undefined =>
  text ? Date.parse(text.endsWith('Z') ? text : `${text}Z`) : undefined;
