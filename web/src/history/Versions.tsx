import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { timeOf, type Row } from '../api/results.ts';
import { discover, operate, planOnly } from '../api/xmla.ts';
import type { ViewProps } from '../app/account.ts';
import { linkTo } from '../app/route.ts';
import { formatTime } from '../lib/format.ts';
import { announceChange, useLoad, useRevision } from '../lib/load.ts';
import { comparisonOf } from '../model/overview.ts';
import { Button } from '../ui/controls.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Await, Badge, Empty, Notice, Panel, Warnings } from '../ui/layout.tsx';
import { badgeColumn, countColumn, Table, textColumn, type Column } from '../ui/Table.tsx';

interface VersionProps {
  database: string;
  version: number;
  onClose: () => void;
}

function Difference({ database, version, onClose }: VersionProps): VNode {
  const diff = useLoad((signal) => operate({ diff: { database, from: version } }, {}, signal), []);
  // These have more digits than a double.
  const exact = (title: string, name: string): Column<Row> => ({
    title,
    show: (row) => row[name]?.replace(/(?<=^-?\d+)(?=(\d{3})+(\.|$))/g, ','),
    isNumber: true,
  });
  const columns = [
    badgeColumn('Change', 'CHANGE'),
    textColumn('Object', 'OBJECT'),
    textColumn('Partition', 'PARTITION'),
    textColumn('Total', 'TOTAL'),
    exact('Before', 'BEFORE'),
    exact('After', 'AFTER'),
    exact('Difference', 'DIFFERENCE'),
    textColumn('Detail', 'DETAIL'),
  ];
  return (
    <Dialog title={`From version ${version} to the current one`} onClose={onClose} isWide>
      <Await of={diff}>
        {({ rows }) =>
          rows.length > 0 ? (
            <Table label="Differences" columns={columns} rows={rows} />
          ) : (
            <Empty title="No total differs" />
          )
        }
      </Await>
    </Dialog>
  );
}

function Rollback({ database, version, onClose, onDone }: VersionProps & { onDone: (text: string) => void }): VNode {
  const command = { rollback: { database, version } };
  const plan = useLoad((signal) => operate(command, planOnly, signal), [useRevision()]);
  const run = async (): Promise<void> => {
    const { rows, warnings } = await operate(command);
    comparisonOf(database).set({});
    onDone(
      [`Returned to version ${version}, as the new version ${rows[0]?.NEW_VERSION ?? ''}.`, ...warnings].join('\n'),
    );
    announceChange();
  };
  const columns = [
    badgeColumn('Step', 'ACTION'),
    textColumn('Object', 'OBJECT'),
    countColumn('Rows now', 'ROWS_BEFORE'),
    countColumn('Rows then', 'ROWS_AFTER'),
  ];
  return (
    <Dialog
      title={`Roll back to version ${version}`}
      onClose={onClose}
      action={{ label: 'Roll back', run, isDanger: true, disabled: !plan.data }}
      isWide
    >
      <p class="note">
        This makes a new version that equals the earlier one. The source stays as it is, so the next refresh loads its
        changes again.
      </p>
      <Await of={plan}>
        {({ rows, warnings }) => (
          <>
            <Warnings texts={warnings} />
            <Table label="Changes" columns={columns} rows={rows} />
          </>
        )}
      </Await>
    </Dialog>
  );
}

export function Versions({ database: { name } }: ViewProps): VNode {
  const versions = useLoad((signal) => discover('CUBEKILN_VERSIONS', { DATABASE_NAME: name }, signal), [useRevision()]);
  const [open, setOpen] = useState<{ dialog: 'diff' | 'rollback'; version: number }>();
  const [done, setDone] = useState<string>();
  const actions = (row: Row): VNode => {
    const version = Number(row.VERSION);
    if (row.IS_CURRENT === 'true') return <Badge word="Current" />;
    return (
      <div class="actions">
        <Button label={`Compare version ${version}`} onClick={() => setOpen({ dialog: 'diff', version })}>
          Compare
        </Button>
        <Button label={`Roll back to version ${version}`} onClick={() => setOpen({ dialog: 'rollback', version })}>
          Roll back…
        </Button>
      </div>
    );
  };
  const columns: Column<Row>[] = [
    textColumn('Version', 'VERSION'),
    { title: 'Committed', show: (row) => formatTime(timeOf(row.COMMIT_TIME)) },
    { title: 'Run', show: ({ RUN_ID: run }) => run && <a href={linkTo('history', name, 'runs', run)}>Run {run}</a> },
    textColumn('Who', 'USER_NAME'),
    textColumn('Command', 'COMMAND'),
    { title: '', show: actions, isNumber: true },
  ];
  const shared = open && { database: name, version: open.version, onClose: () => setOpen(undefined) };
  return (
    <Panel title="Kept versions">
      {done && <Notice tone="good">{done}</Notice>}
      <Await of={versions}>{(rows) => <Table label="Versions" columns={columns} rows={rows} />}</Await>
      {shared && (open.dialog === 'diff' ? <Difference {...shared} /> : <Rollback {...shared} onDone={setDone} />)}
    </Panel>
  );
}
