import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { downloadCsv } from '../lib/csv.ts';
import { countOf, formatClock, formatCount, formatDuration, includesText } from '../lib/format.ts';
import { sheetOfRowset } from '../lib/sheet.ts';
import { Store, toggled, useStore } from '../lib/store.ts';
import { Button, Check, CopyButton, TextField } from '../ui/controls.tsx';
import { Code } from '../ui/Dialog.tsx';
import { Badge, Empty, Failure, Figures, Panel, Waiting } from '../ui/layout.tsx';
import { List } from '../ui/List.tsx';
import type { Column } from '../ui/Table.tsx';
import { groups, startTrace, stopTrace, trace, type Group, type TraceEvent } from './trace.ts';

const filters = new Store({ text: '', database: '', user: '', slowerThan: '' });

function passes({ name, text, duration, row }: TraceEvent, filter: typeof filters.value): boolean {
  return (
    (filter.text === '' || includesText(name, filter.text) || includesText(text, filter.text)) &&
    includesText(row.DatabaseName, filter.database) &&
    includesText(row.NTUserName, filter.user) &&
    (filter.slowerThan === '' || (duration ?? -1) >= Number(filter.slowerThan))
  );
}

const nameOf = ({ name, row }: TraceEvent): VNode => (
  <>
    <Badge word={name} /> {row.Success === '0' && name !== 'Error' && <Badge word="Failed" />}
  </>
);

const columns: Column<TraceEvent>[] = [
  { title: 'Time', show: ({ time }) => formatClock(time), width: '116px' },
  { title: 'SPID', show: ({ row }) => row.SPID, isNumber: true, width: '64px' },
  { title: 'User', show: ({ row }) => row.NTUserName, width: '110px' },
  { title: 'Database', show: ({ row }) => row.DatabaseName, width: '130px' },
  { title: 'Event', show: nameOf, width: '184px' },
  { title: 'Took', show: ({ duration }) => formatDuration(duration), isNumber: true, width: '88px' },
  { title: 'Rows', show: ({ row }) => formatCount(row.IntegerData), isNumber: true, width: '108px' },
  { title: 'Text', show: ({ text }) => text.slice(0, 400) },
];

function summaryOf(events: TraceEvent[]): [string, string][] {
  const byName = Map.groupBy(events, (event) => event.name);
  const count = (name: string): number => byName.get(name)?.length ?? 0;
  const scans = count('Aggregation') + count('Cache') + count('Facts');
  const share = (name: string): string =>
    scans === 0 ? '' : `${formatCount(count(name))} · ${Math.round((100 * count(name)) / scans)}%`;
  const slowest = byName.get('Query end')?.reduce((most, { duration = 0 }) => Math.max(most, duration), 0);
  return [
    ['Queries', formatCount(count('Query end'))],
    ['Slowest query', formatDuration(slowest)],
    ['Scans of aggregations', share('Aggregation')],
    ['Scans of the cache', share('Cache')],
    ['Scans of facts', share('Facts')],
    ['SQL sent', formatCount(count('SQL'))],
    ['Errors', formatCount(count('Error'))],
  ];
}

function download(events: TraceEvent[]): void {
  const names = [
    'CurrentTime',
    'SPID',
    'NTUserName',
    'DatabaseName',
    'ApplicationName',
    'Duration',
    'IntegerData',
    'Success',
    'TextData',
  ];
  const rows = events.map(({ name, row }) =>
    [name, ...names.map((column) => row[column])].map((text) =>
      text ? { text, isNumber: /^\d+$/.test(text) } : undefined,
    ),
  );
  downloadCsv(sheetOfRowset({ columns: ['Event', ...names], rows }), 'trace');
}

function EventPanel({ event, onClose }: { event: TraceEvent; onClose: () => void }): VNode {
  const { ApplicationName: application, ClientHostName: host, CPUTime: cpu, ObjectPath: object } = event.row;
  const facts = [formatClock(event.time), object, application, host, cpu && `${formatDuration(Number(cpu))} of CPU`];
  const actions = (
    <>
      <CopyButton text={event.text} />
      <Button look="quiet" icon="close" label="Close the event" onClick={onClose} />
    </>
  );
  return (
    <Panel title={event.name} note={facts.filter(Boolean).join(' · ')} actions={actions} class="event">
      <Code text={event.text} />
    </Panel>
  );
}

export function ProfilerView(): VNode {
  const { groups: wanted, events, dropped, phase, error } = useStore(trace);
  const filter = useStore(filters);
  const [opened, setOpened] = useState<TraceEvent>();
  const rows = useMemo(() => events.filter((event) => passes(event, filter)), [events, filter]);
  const isOn = phase !== 'stopped';

  const choose = (group: Group): void => {
    const next = toggled(wanted, group);
    trace.patch({ groups: next });
    if (next.length === 0) stopTrace();
    else if (isOn) void startTrace();
  };
  const field = (name: keyof typeof filter, label: string): VNode => (
    <TextField
      label={label}
      type={name === 'slowerThan' ? 'number' : 'text'}
      value={filter[name]}
      onChange={(value) => filters.patch({ [name]: value })}
    />
  );
  const actions = (
    <>
      {(Object.keys(groups) as Group[]).map((group) => (
        <Check key={group} label={group} value={wanted.includes(group)} onChange={() => choose(group)} />
      ))}
      <Button
        look={isOn ? undefined : 'primary'}
        icon={isOn ? 'stop' : 'play'}
        disabled={wanted.length === 0}
        onClick={isOn ? stopTrace : () => void startTrace()}
      >
        {isOn ? 'Stop' : 'Start'}
      </Button>
    </>
  );
  const listActions = (
    <div class="row inline">
      {field('text', 'Text')}
      {field('database', 'Database')}
      {field('user', 'User')}
      {field('slowerThan', 'At least, in ms')}
      <Button onClick={() => trace.patch({ events: [], dropped: 0 })}>Clear</Button>
      <Button icon="download" disabled={rows.length === 0} onClick={() => download(rows)}>
        CSV
      </Button>
    </div>
  );
  let nothing = <Empty title="No trace is running">Start one to see what the whole server does, as it happens.</Empty>;
  if (isOn) nothing = <Waiting text={phase === 'live' ? 'Waiting for events' : 'Starting'} />;
  if (events.length > 0) nothing = <Empty title="No event matches" />;
  const note = `${formatCount(rows.length)} of ${countOf(events.length, 'event')}${dropped > 0 ? `, after ${formatCount(dropped)} older ones` : ''}`;
  return (
    <>
      <Panel title="Trace" note={phase === 'live' && <Badge word="Running" />} actions={actions}>
        <Failure of={{ error }} />
        <Figures figures={summaryOf(rows)} />
      </Panel>
      <Panel title="Events" note={note} actions={listActions} class="fill">
        {rows.length === 0 ? (
          nothing
        ) : (
          <List
            label="Events"
            columns={columns}
            rows={rows}
            onPick={setOpened}
            isPicked={(event) => event === opened}
            followsEnd
          />
        )}
      </Panel>
      {opened && <EventPanel event={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
