import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { timeOf, type Row } from '../api/results.ts';
import { operate } from '../api/xmla.ts';
import { may, type ViewProps } from '../app/account.ts';
import { formatTime } from '../lib/format.ts';
import { announceChange, useLoad, useRevision } from '../lib/load.ts';
import { Button, TextField } from '../ui/controls.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Await, Badge, Empty, Panel, Warnings } from '../ui/layout.tsx';
import { badgeColumn, Table, textColumn, type Column } from '../ui/Table.tsx';

/** It may have further members, which an edit keeps. */
interface Schedule {
  name: string;
  cron: string;
  timeZone?: string;
  retries?: number | string;
  readyQuery?: string;
}

interface EditorProps {
  /** Absent for a new one. */
  existing?: Schedule;
  onSave: (schedule: Schedule) => Promise<void>;
  onClose: () => void;
}

function ScheduleEditor({ existing, onSave, onClose }: EditorProps): VNode {
  const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const [schedule, setSchedule] = useState<Schedule>(existing ?? { name: '', cron: '30 2 * * *', timeZone });
  const field = (name: keyof Schedule): { value: string; onChange: (value: string) => void } => ({
    value: String(schedule[name] ?? ''),
    onChange: (value) => setSchedule({ ...schedule, [name]: value || undefined }),
  });
  return (
    <Dialog
      title={existing ? `Schedule '${existing.name}'` : 'New schedule'}
      onClose={onClose}
      action={{ label: 'Save', run: () => onSave(schedule) }}
    >
      {!existing && <TextField label="Name" required {...field('name')} />}
      <TextField
        label="Cron line"
        hint="Minute, hour, day of the month, month, day of the week"
        required
        {...field('cron')}
      />
      <TextField label="Time zone" placeholder="The server's" {...field('timeZone')} />
      <TextField label="Retries" type="number" placeholder="3" {...field('retries')} />
      <TextField
        label="Readiness query"
        hint="Optional SQL. The refresh waits until it gives true or 1."
        {...field('readyQuery')}
      />
    </Dialog>
  );
}

export function Schedules({ database }: ViewProps): VNode {
  const { name } = database;
  const administers = may(database, 'administer');
  const schedules = useLoad(
    (signal) => operate({ listSchedules: { database: name } }, {}, signal),
    [useRevision()],
    () => 15_000,
  );
  const [editing, setEditing] = useState<{ existing?: Schedule }>();
  const [removing, setRemoving] = useState<string>();
  const [warnings, setWarnings] = useState<string[]>([]);
  const change = async (command: object): Promise<void> => {
    setWarnings((await operate(command)).warnings);
    announceChange();
  };
  const actions = ({ NAME: schedule = '', DEFINITION: definition = '{}' }: Row): VNode => (
    <div class="actions">
      <Button label={`Edit ${schedule}`} onClick={() => setEditing({ existing: JSON.parse(definition) as Schedule })}>
        Edit…
      </Button>
      <Button label={`Remove ${schedule}`} onClick={() => setRemoving(schedule)}>
        Remove…
      </Button>
    </div>
  );
  const lastRun = (row: Row): VNode => (
    <>
      {formatTime(timeOf(row.LAST_RUN_UTC))} <Badge word={row.LAST_STATUS} />
      <div class="note">{row.LAST_ERROR}</div>
    </>
  );
  const columns: Column<Row>[] = [
    textColumn('Name', 'NAME'),
    { title: 'Cron line', show: (row) => <code>{row.CRON}</code> },
    textColumn('Time zone', 'TIME_ZONE'),
    badgeColumn('State', 'STATE'),
    { title: 'Next run', show: (row) => formatTime(timeOf(row.NEXT_RUN_UTC)) },
    { title: 'Last run', show: lastRun },
    ...(administers ? [{ title: '', show: actions, isNumber: true }] : []),
  ];
  const add = administers && (
    <Button icon="plus" onClick={() => setEditing({})}>
      New schedule…
    </Button>
  );
  return (
    <Panel title="Schedules" note="Runs are shown in your own time zone" actions={add}>
      <Warnings texts={warnings} />
      <Await of={schedules}>
        {({ rows }) =>
          rows.length > 0 ? (
            <Table label="Schedules" columns={columns} rows={rows} />
          ) : (
            <Empty title="No schedules">A schedule has the server refresh this database at set times.</Empty>
          )
        }
      </Await>
      {editing && (
        <ScheduleEditor
          existing={editing.existing}
          onSave={(schedule) =>
            change({ addSchedule: { database: name, replace: editing.existing !== undefined, schedule } })
          }
          onClose={() => setEditing(undefined)}
        />
      )}
      {removing !== undefined && (
        <Dialog
          title={`Remove the schedule '${removing}'`}
          onClose={() => setRemoving(undefined)}
          action={{
            label: 'Remove',
            isDanger: true,
            run: () => change({ removeSchedule: { database: name, name: removing } }),
          }}
        >
          <p>A run that has begun goes on.</p>
        </Dialog>
      )}
    </Panel>
  );
}
