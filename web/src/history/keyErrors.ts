// Key errors, taken apart from the sentences in which the server reports them.

export interface KeyError {
  problem: string;
  /** Of the source. */
  table: string;
  keys: { column: string; value: string }[];
  /** The dimension and its attribute. */
  target: string;
  object?: string;
  outcome?: string;
  advice: string;
}

const inCube =
  /(?<problem>Key not found|Duplicate key|Null key converted to the unknown member|Null key not allowed): table '(?<table>.*?)', (?<keys>column '.*?),? (?:is no member of|has more than one name, value or parent in|for) attribute '(?<attribute>.*?)' of dimension '(?<dimension>.*?)'\.(?:.*? It was met in (?<object>.*')\. (?<outcome>.*))?/s;
const oneKey = /column '(?<column>.*?)', value (?:NULL|'(?<value>.*?)')(?:; (?=column ')|$)/gs;
const inTable =
  /The column (?<table>.*?)\[(?<column>.*?)\] has (?:blank values|the duplicate value '(?<value>.*)'), which it may not: (?<reason>.*?)\. Correct/s;

function adviceOn(problem: string, dimension: string): string {
  if (problem === 'Key not found') {
    return `Add the member to the source of '${dimension}' and refresh, or correct the row. To load such rows all the same, allow KeyNotFound in the ErrorConfiguration.`;
  }
  if (problem === 'Duplicate key') {
    return "Make the source's rows with this key agree, or add columns to the attribute's key until it is unique.";
  }
  return "Fill in the key in the source, or change the key's NullProcessing or the ErrorConfiguration.";
}

export function keyErrorIn(message: string): KeyError | undefined {
  const cube = inCube.exec(message)?.groups;
  if (cube) {
    const { problem = '', table = '', keys = '', attribute = '', dimension = '', object, outcome } = cube;
    return {
      problem,
      table,
      keys: [...keys.matchAll(oneKey)].map(({ groups }) => ({
        column: groups?.column ?? '',
        value: groups?.value ?? 'NULL',
      })),
      target: `${dimension} / ${attribute}`,
      object,
      outcome,
      advice: adviceOn(problem, dimension),
    };
  }
  const tabular = inTable.exec(message)?.groups;
  if (!tabular) return undefined;
  const { table = '', column = '', value, reason = '' } = tabular;
  return {
    problem: value === undefined ? 'Blank value' : 'Duplicate value',
    table: table.replace(/^'(.*)'$/s, '$1'),
    keys: [{ column, value: value ?? 'NULL' }],
    target: '',
    outcome: 'Processing stopped.',
    advice: `Correct the source, then refresh again. The column needs a value of its own in each row, as ${reason}.`,
  };
}

/** The key errors among a run's messages, each once; and the warnings that say more than those. */
export function sortMessages(
  error: string | undefined,
  warnings: string[],
): { keyErrors: KeyError[]; others: string[] } {
  const keyErrors = new Map<string, KeyError>();
  for (const message of [...warnings, error ?? '']) {
    const found = keyErrorIn(message);
    const identity = JSON.stringify([found?.problem, found?.table, found?.keys, found?.target]);
    if (found && !keyErrors.has(identity)) keyErrors.set(identity, found);
  }
  return { keyErrors: [...keyErrors.values()], others: warnings.filter((text) => !keyErrorIn(text)?.object) };
}
