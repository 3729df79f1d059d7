// What the editor offers: the language's words, the server's functions, and the names in the database.

import { snippetCompletion, type Completion, type CompletionSource } from '@codemirror/autocomplete';
import { escapeXml } from '../api/xml.ts';
import { discover } from '../api/xmla.ts';
import { may, type Database } from '../app/account.ts';
import { lastName } from '../lib/sheet.ts';
import { bracketed, loadCubes, loadFields } from '../model/fields.ts';
import { keywords, type Language } from './languages.ts';

const named = (label: string, detail: string): Completion => ({ label, detail, boost: 1 });

async function functionsOf(origins: string[], signal: AbortSignal): Promise<Completion[]> {
  const rows = await discover('MDSCHEMA_FUNCTIONS', {}, signal);
  return rows
    .filter((row) => origins.includes(row.ORIGIN ?? ''))
    .map((row) => ({
      label: row.FUNCTION_NAME ?? '',
      detail: row.PARAMETER_LIST?.replace('(none)', ''),
      info: row.DESCRIPTION,
    }));
}

async function mdxNames(database: string, signal: AbortSignal): Promise<Completion[]> {
  const [cubes, fields, levels] = await Promise.all([
    loadCubes(database, signal),
    loadFields(database, undefined, signal),
    discover('MDSCHEMA_LEVELS', { CATALOG_NAME: database }, signal),
  ]);
  return [
    ...cubes.map((cube) => named(bracketed(cube), 'cube')),
    ...fields.map(({ uniqueName, kind }) => named(uniqueName, kind)),
    ...levels
      .filter((row) => row.LEVEL_TYPE !== '1')
      .map((row) => ({ label: row.LEVEL_UNIQUE_NAME ?? '', detail: 'level' })),
  ];
}

async function daxNames(database: string, signal: AbortSignal): Promise<Completion[]> {
  return (await loadFields(database, undefined, signal)).flatMap(({ uniqueName, group, kind }) => {
    const table = `'${group.replaceAll("'", "''")}'`;
    const name = bracketed(lastName(uniqueName));
    if (kind === 'measure') return [named(name, 'measure')];
    return kind === 'attribute' ? [named(table, 'table'), named(table + name, 'column')] : [];
  });
}

async function rowsetNames(signal: AbortSignal): Promise<Completion[]> {
  const rows = await discover('DISCOVER_SCHEMA_ROWSETS', {}, signal);
  return rows.map((row) => ({
    label: `$System.${row.SchemaName ?? ''}`,
    detail: 'rowset',
    info: row.Description,
    boost: -1,
  }));
}

function templatesOf(language: Language, database: string): Completion[] {
  const literal = (text: string): string => text.replace(/[{}]/g, '\\$&');
  const id = literal(escapeXml(database));
  const name = literal(JSON.stringify(database));
  const templates: Partial<Record<Language, Record<string, string>>> = {
    XMLA: {
      'Process command': `<Process xmlns="http://schemas.microsoft.com/analysisservices/2003/engine">\n\t<Type>\${ProcessDefault}</Type>\n\t<Object><DatabaseID>${id}</DatabaseID></Object>\n</Process>`,
      'Discover request': `<Discover xmlns="urn:schemas-microsoft-com:xml-analysis">\n\t<RequestType>\${DBSCHEMA_CATALOGS}</RequestType>\n\t<Restrictions/>\n\t<Properties/>\n</Discover>`,
    },
    TMSL: {
      'refresh command': `{"refresh": {"type": "\${automatic}", "objects": [{"database": ${name}}]}}`,
      'refreshChanges command': `{"refreshChanges": {"database": ${name}}}`,
    },
  };
  return Object.entries(templates[language] ?? {}).map(([label, text]) =>
    snippetCompletion(text, { label, detail: 'template' }),
  );
}

export async function loadVocabulary(
  language: Language,
  database: Database,
  signal: AbortSignal,
): Promise<Completion[]> {
  const reads = database.name !== '' && may(database, 'read');
  const sources: Promise<Completion[]>[] = [];
  if (language === 'MDX') sources.push(functionsOf(['1'], signal), rowsetNames(signal));
  if (language === 'DAX') sources.push(functionsOf(['3', '4'], signal));
  if (language === 'MDX' && reads) sources.push(mdxNames(database.name, signal));
  if (language === 'DAX' && reads) sources.push(daxNames(database.name, signal));
  const all = [
    ...keywords[language].map((label) => ({ label, detail: 'keyword' })),
    ...templatesOf(language, database.name),
    ...(await Promise.all(sources)).flat(),
  ];
  return [...new Map(all.map((one) => [one.label, one])).values()];
}

/** The beginning of a word or a name, which a completion replaces. */
const beginnings: Record<Language, RegExp> = {
  MDX: /(?:\[[^[\]]*\]\.)*\[[^[\]]*|\$\w*(?:\.\w*)?|\w+/,
  DAX: /(?:'[^']*'|\w+)?\[[^[\]]*|(?<![\w'])'[^']*|\w[\w.]*/,
  DMX: /\w+/,
  XMLA: /\w+/,
  TMSL: /\w+/,
};

export function completionOf(language: Language, vocabulary: () => Completion[]): CompletionSource {
  return (context) => {
    const begun = context.matchBefore(beginnings[language]);
    if (!context.explicit && (!begun || /^\d/.test(begun.text))) return null;
    return { from: begun?.from ?? context.pos, options: vocabulary() };
  };
}
