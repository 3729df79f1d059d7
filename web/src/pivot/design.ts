// The layout of a pivot table, and its MDX.

import type { Member } from '../api/results.ts';
import { bracketed, type Field } from '../model/fields.ts';

export const zones = ['rows', 'columns', 'filters', 'values'] as const;
export type Zone = (typeof zones)[number];

export interface Design extends Record<Zone, Field[]> {
  /** By hierarchy: the unique names of the members that are drilled into. */
  opened: Record<string, string[]>;
  /** By hierarchy: the members that it is filtered to. */
  chosen: Record<string, Member[]>;
  hasTotals: boolean;
  hidesEmpty: boolean;
}

export const emptyDesign: Design = {
  rows: [],
  columns: [],
  filters: [],
  values: [],
  opened: {},
  chosen: {},
  hasTotals: true,
  hidesEmpty: true,
};

export const takes = (zone: Zone, field: Field): boolean => (zone === 'values') === (field.kind === 'measure');

export const zoneOf = (design: Design, field: Field): Zone | undefined =>
  zones.find((zone) => design[zone].some((one) => one.uniqueName === field.uniqueName));

/** Moves a field to a zone, before another or else to its end. With no zone, it takes the field out. */
export function place(design: Design, field: Field, zone?: Zone, before?: Field): Design {
  if (before?.uniqueName === field.uniqueName) return design;
  const next = { ...design };
  for (const one of zones) next[one] = design[one].filter((other) => other.uniqueName !== field.uniqueName);
  if (!zone) return { ...next, chosen: { ...next.chosen, [field.uniqueName]: [] } };
  const at = next[zone].findIndex((other) => other.uniqueName === before?.uniqueName);
  next[zone] = next[zone].toSpliced(at < 0 ? next[zone].length : at, 0, field);
  return next;
}

// Unique names come from the server, already escaped.
const setOf = (names: string[]): string => `{${names.join(', ')}}`;

const topOf = ({ uniqueName, allMember }: Field): string =>
  allMember ? `${allMember}.Children` : `${uniqueName}.Levels(0).Members`;

function membersOf(field: Field, design: Design): string {
  const top = setOf(field.allMember && design.hasTotals ? [field.allMember, topOf(field)] : [topOf(field)]);
  const opened = design.opened[field.uniqueName] ?? [];
  return opened.length === 0 ? top : `DrilldownMember(${top}, ${setOf(opened)}, RECURSIVE)`;
}

export function mdxOf(cube: string, design: Design): string {
  const axis = (sets: string[], name: string): string =>
    `  ${design.hidesEmpty ? 'NON EMPTY ' : ''}${sets.join('\n    * ')} ON ${name}`;
  const sets = (zone: Zone): string[] => design[zone].map((field) => membersOf(field, design));
  const axes = [axis([...sets('columns'), setOf(design.values.map((field) => field.uniqueName))], 'COLUMNS')];
  if (design.rows.length > 0) axes.push(axis(sets('rows'), 'ROWS'));

  // As Excel does it: one member of a filter is the current one, and several make a subselect.
  const slicer: string[] = [];
  let from = bracketed(cube);
  for (const field of [...design.rows, ...design.columns, ...design.filters]) {
    const names = (design.chosen[field.uniqueName] ?? []).map((member) => member.uniqueName);
    if (names.length === 1 && design.filters.includes(field)) slicer.push(...names);
    else if (names.length > 0) from = `(SELECT ${setOf(names)} ON COLUMNS FROM ${from})`;
  }
  const where = slicer.length > 0 ? `\nWHERE (${slicer.join(', ')})` : '';
  return `SELECT\n${axes.join(',\n')}\nFROM ${from}${where}\nCELL PROPERTIES VALUE, FORMATTED_VALUE`;
}

/** The members at the top of a hierarchy, or those at any level whose caption holds a text. */
export function membersMdx(cube: string, field: Field, search: string, most: number): string {
  const { uniqueName } = field;
  const sought = `"${search.toUpperCase().replaceAll('"', '""')}"`;
  const found = `Filter(${uniqueName}.Members, InStr(UCase(${uniqueName}.CurrentMember.Member_Caption), ${sought}) > 0)`;
  return `SELECT {} ON COLUMNS, Head(${search ? found : topOf(field)}, ${most}) ON ROWS FROM ${bracketed(cube)}`;
}

export const isAll = (design: Design, member: Member): boolean =>
  member.level === 0 && [...design.rows, ...design.columns].some((field) => field.allMember === member.uniqueName);
