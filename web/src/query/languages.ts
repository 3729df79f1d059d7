// The words and the tokens of each language in the editor.

import { StreamLanguage, type StreamParser, type StringStream } from '@codemirror/language';

export const languages = ['MDX', 'DAX', 'DMX', 'XMLA', 'TMSL'] as const;
export type Language = (typeof languages)[number];

const words = (text: string): string[] => text.trim().split(/\s+/);

export const keywords: Record<Language, string[]> = {
  MDX: words(`
    SELECT FROM WHERE WITH MEMBER SET AS ON COLUMNS ROWS PAGES AXIS NON EMPTY HAVING DIMENSION PROPERTIES CELL
    CALCULATION CASE WHEN THEN ELSE END AND OR NOT XOR IS NULL TRUE FALSE EXISTING DISTINCT CREATE DROP SESSION DYNAMIC
    DRILLTHROUGH MAXROWS RETURN VISUAL FORMAT_STRING SOLVE_ORDER RECURSIVE ASC DESC BASC BDESC TOP ORDER BY`),
  DAX: words(`
    DEFINE EVALUATE MEASURE VAR RETURN TABLE COLUMN FUNCTION ORDER BY ASC DESC START AT IN NOT TRUE FALSE`),
  DMX: words(`
    SELECT FLATTENED TOP DISTINCT FROM WHERE ORDER BY ASC DESC AS ON AND OR NOT UNION NATURAL PREDICTION JOIN CREATE ALTER
    DROP DELETE INSERT INTO UPDATE SET SESSION MINING MODEL STRUCTURE ADD USING WITH DRILLTHROUGH FILTER HOLDOUT PERCENT
    CASES REPEATABLE CONTENT SAMPLE_CASES DIMENSION_CONTENT OPENQUERY SHAPE APPEND RELATE TO SKIP KEY TIME SEQUENCE TABLE
    TEXT LONG DOUBLE DATE BOOLEAN DISCRETE CONTINUOUS DISCRETIZED PREDICT PREDICT_ONLY REGRESSOR INCLUDE_STATISTICS
    Predict PredictProbability PredictSupport PredictHistogram PredictAssociation PredictTimeSeries PredictStdev
    PredictVariance Cluster ClusterProbability IsTestCase IsTrainingCase TopCount Microsoft_Decision_Trees
    Microsoft_Clustering Microsoft_Naive_Bayes Microsoft_Association_Rules Microsoft_Time_Series
    Microsoft_Linear_Regression Microsoft_Logistic_Regression Microsoft_Neural_Network Microsoft_Sequence_Clustering`),
  XMLA: words(`
    Batch Parallel Process Type Object DatabaseID DimensionID CubeID MeasureGroupID PartitionID Create Alter Delete
    ParentObject ObjectDefinition MergePartitions Sources Source Target Bindings Binding QueryDefinition
    ErrorConfiguration KeyErrorLimit KeyErrorAction KeyNotFound Backup Restore File AllowOverwrite DatabaseName ClearCache
    Cancel SPID BeginTransaction CommitTransaction RollbackTransaction Discover RequestType Restrictions RestrictionList
    Properties PropertyList Catalog ProcessFull ProcessDefault ProcessData ProcessUpdate ProcessAdd ProcessIndexes
    ProcessClear ProcessClearIndexes ProcessStructure`),
  TMSL: words(`
    refresh sequence operations create createOrReplace alter delete mergePartitions backup restore attach detach
    synchronize type objects object parentObject database table partition role dataSource overrides maxParallelism
    applyRefreshPolicy effectiveDate file allowOverwrite full automatic dataOnly calculate clearValues defragment add
    refreshChanges verify diff rollback version history setPolicy showPolicies freeze thaw addCheck runChecks addSchedule
    listSchedules last restate cube`),
};

/** A token that may run over several lines. */
interface Run {
  start: RegExp;
  end: string;
  style: string;
}

interface Tokens {
  runs: Run[];
  /** Each pattern with its style, or with what works that out from the text. */
  patterns: [RegExp, string | ((text: string, stream: StringStream) => string | null)][];
  comment?: string;
}

function parserOf({ runs, patterns, comment }: Tokens): StreamParser<{ run?: Run }> {
  return {
    startState: () => ({}),
    languageData: { commentTokens: { line: comment } },
    token(stream, state) {
      if (!state.run && stream.eatSpace()) return null;
      const run = (state.run ??= runs.find(({ start }) => stream.match(start)));
      if (run) {
        if (stream.skipTo(run.end) && stream.match(run.end)) state.run = undefined;
        else stream.skipToEnd();
        return run.style;
      }
      const style = patterns.find(([pattern]) => stream.match(pattern))?.[1];
      if (style === undefined) stream.next();
      return typeof style === 'function' ? style(stream.current(), stream) : (style ?? null);
    },
  };
}

const number = /^\d+(?:\.\d+)?(?:e[+-]?\d+)?/i;

function queryTokens(language: Language): Tokens {
  const known = new Set(keywords[language].map((word) => word.toUpperCase()));
  const styleOfWord = (text: string, stream: StringStream): string | null =>
    known.has(text.toUpperCase()) ? 'keyword' : stream.match(/^\s*\(/, false) ? 'typeName' : null;
  return {
    comment: '--',
    runs: [
      { start: /^\/\*/, end: '*/', style: 'comment' },
      { start: /^"/, end: '"', style: 'string' },
    ],
    patterns: [
      [/^(?:--|\/\/).*/, 'comment'],
      [/^&?\[(?:[^\]]|\]\])*\]?/, 'propertyName'],
      [/^'[^']*'/, language === 'DAX' ? 'propertyName' : 'string'],
      [number, 'number'],
      [/^[\p{L}_$][\p{L}\d_]*/u, styleOfWord],
    ],
  };
}

const xmlTokens: Tokens = {
  runs: [
    { start: /^<!--/, end: '-->', style: 'comment' },
    { start: /^<!\[CDATA\[/, end: ']]>', style: 'string' },
  ],
  patterns: [
    [/^<\/?[\w:.-]+|^\/?>/, 'keyword'],
    [/^[\w:.-]+(?==["'])/, 'propertyName'],
    [/^"[^"<]*"/, 'string'],
  ],
};

const jsonTokens: Tokens = {
  runs: [],
  patterns: [
    [/^"(?:[^"\\]|\\.)*"(?=\s*:)/, 'propertyName'],
    [/^"(?:[^"\\]|\\.)*"?/, 'string'],
    [/^(?:true|false|null)\b/, 'keyword'],
    [number, 'number'],
  ],
};

export function syntaxOf(language: Language): StreamLanguage<unknown> {
  const tokens = language === 'XMLA' ? xmlTokens : language === 'TMSL' ? jsonTokens : queryTokens(language);
  return StreamLanguage.define(parserOf(tokens));
}

export const isCommandLanguage = (language: Language): boolean => language === 'XMLA' || language === 'TMSL';
