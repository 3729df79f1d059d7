import type { VNode } from 'preact';
import type { Row } from '../api/results.ts';
import { operate, type Report } from '../api/xmla.ts';
import type { ViewProps } from '../app/account.ts';
import { countOf, formatTime } from '../lib/format.ts';
import { useTask, type Task } from '../lib/load.ts';
import { storesBy } from '../lib/store.ts';
import { Button } from '../ui/controls.tsx';
import { Empty, Notice, Outcome, Panel, Warnings } from '../ui/layout.tsx';
import { badgeColumn, countColumn, Table, textColumn, type Column } from '../ui/Table.tsx';

/** By operation and database. */
const findingsOf = storesBy<Task<Report & { at: number }>>(() => ({}));

interface Examination {
  operation: string;
  title: string;
  button: string;
  help: string;
  columns: Column<Row>[];
  allWell: string;
  none: string;
}

const examinations: Examination[] = [
  {
    operation: 'verify',
    title: 'Against the source',
    button: 'Verify',
    help: 'Reads the whole source, and compares rows and totals. It also finds gaps and overlaps between partitions.',
    columns: [
      badgeColumn('Status', 'STATUS'),
      { title: 'Object', show: (row) => <div class="lead">{row.OBJECT}</div> },
      countColumn('Stored rows', 'STORED_ROWS'),
      countColumn('Source rows', 'SOURCE_ROWS'),
      { title: 'Detail', show: (row) => [row.DETAIL, row.EXAMPLE].filter(Boolean).join('\n') },
    ],
    allWell: 'Verifying found no failure.',
    none: 'There is nothing to verify',
  },
  {
    operation: 'runChecks',
    title: 'Checks',
    button: 'Run the checks',
    help: "Tries the database's own rules, which a refresh must pass before it commits.",
    columns: [
      badgeColumn('Status', 'STATUS'),
      textColumn('Check', 'NAME'),
      textColumn('Rule', 'RULE'),
      textColumn('Found', 'FOUND'),
    ],
    allWell: 'All checks pass.',
    none: 'The database has no checks',
  },
];

function Findings({ report, of }: { report: Report; of: Examination }): VNode {
  const { failed = [], passed = [] } = Object.groupBy(report.rows, (row) =>
    row.FAILED === 'true' ? 'failed' : 'passed',
  );
  if (report.rows.length === 0) return <Empty title={of.none} />;
  return (
    <>
      <Notice tone={failed.length > 0 ? 'bad' : 'good'}>
        {failed.length > 0 ? `${countOf(failed.length, 'failure')}, listed first.` : of.allWell}
      </Notice>
      <Warnings texts={report.warnings} />
      <Table label={of.title} columns={of.columns} rows={[...failed, ...passed]} />
    </>
  );
}

function Examine({ database, of }: { database: string; of: Examination }): VNode {
  const [task, start] = useTask(findingsOf(`${of.operation} ${database}`));
  const examine = (): void =>
    start(async (signal) => ({ at: Date.now(), ...(await operate({ [of.operation]: { database } }, {}, signal)) }));
  const button = (
    <Button icon="play" disabled={task.cancel !== undefined} onClick={examine}>
      {of.button}
    </Button>
  );
  return (
    <Panel title={of.title} note={task.data && `As of ${formatTime(task.data.at)}`} actions={button}>
      <Outcome of={task} waiting="Working" idle={<Empty title="Not run yet">{of.help}</Empty>}>
        {(report) => <Findings report={report} of={of} />}
      </Outcome>
    </Panel>
  );
}

export function Verify({ database }: ViewProps): VNode {
  return (
    <>
      {examinations.map((one) => (
        <Examine key={one.operation} database={database.name} of={one} />
      ))}
    </>
  );
}
