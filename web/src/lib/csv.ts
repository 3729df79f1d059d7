import type { Sheet, SheetCell } from './sheet.ts';

/** What a spreadsheet would run, also behind spaces and in the wide forms that East Asian editions accept. */
const formulaStart = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/;

function field({ text, value }: SheetCell): string {
  const exact = value?.text ?? text;
  if (value?.isNumber && Number.isFinite(Number(exact))) return exact;
  if (!value && exact === '') return '';
  return `"${formulaStart.test(exact) ? "'" : ''}${exact.replaceAll('"', '""')}"`;
}

/** Exact values. Text is quoted, and gets a leading `'` where a spreadsheet would take it for a formula. */
export function toCsv(sheet: Sheet): string {
  const line = (row: number): string =>
    Array.from({ length: sheet.columns }, (_, column) => field(sheet.cell(row, column))).join(',');
  return Array.from({ length: sheet.rows }, (_, row) => `${line(row)}\r\n`).join('');
}

export function downloadCsv(sheet: Sheet, name: string): void {
  const link = document.createElement('a');
  // Excel takes the byte order mark to mean UTF-8.
  link.href = URL.createObjectURL(new Blob(['\uFEFF', toCsv(sheet)], { type: 'text/csv' }));
  link.download = `${name}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
