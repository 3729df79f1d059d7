import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ViewProps } from '../app/account.ts';
import { go, route } from '../app/route.ts';
import { countOf, formatCount, formatDuration, formatTime, includesText } from '../lib/format.ts';
import { useLoad, useRevision } from '../lib/load.ts';
import { useStore } from '../lib/store.ts';
import { loadDetails, loadRuns } from '../model/loaders.ts';
import { mostSteps, mostWarnings, type Run } from '../model/runs.ts';
import { Search } from '../ui/controls.tsx';
import { Await, Badge, Empty, Panel, Warnings } from '../ui/layout.tsx';
import { List } from '../ui/List.tsx';
import type { Column } from '../ui/Table.tsx';
import { Gantt } from './Gantt.tsx';
import { Messages } from './Messages.tsx';
import { Trends } from './Trends.tsx';

const mostRuns = 500;

const columns: Column<Run>[] = [
  { title: 'Run', show: (run) => run.id, isNumber: true, width: '68px' },
  { title: 'Started', show: (run) => formatTime(run.startedAt), width: '170px' },
  { title: 'Who', show: (run) => run.user, width: '130px' },
  { title: 'Command', show: (run) => run.command },
  { title: 'Outcome', show: (run) => <Badge word={run.outcome} />, width: '124px' },
  { title: 'Took', show: (run) => formatDuration(run.duration), isNumber: true, width: '104px' },
  { title: 'Version', show: (run) => run.version, isNumber: true, width: '84px' },
  { title: 'Warnings', show: (run) => formatCount(run.warningCount || undefined), isNumber: true, width: '92px' },
];

function RunPanel({ run }: { run: Run }): VNode {
  const isRunning = run.outcome === 'Running';
  const details = useLoad(
    (signal) => loadDetails(run.id, signal),
    [isRunning],
    () => (isRunning ? 1000 : undefined),
  );
  const isCut = run.stepCount > mostSteps || run.warningCount > mostWarnings;
  const whole = `It had ${countOf(run.stepCount, 'step')} and ${countOf(run.warningCount, 'warning')}. The history lists the first.`;
  return (
    <Panel
      title={`Run ${run.id}`}
      note={run.command}
      actions={<Badge word={run.outcome} />}
      class={isRunning ? 'busy' : ''}
    >
      <Await of={details}>
        {({ steps, warnings }) => (
          <>
            <Messages error={run.error} warnings={warnings} />
            <Warnings texts={isCut ? [whole] : []} />
            {steps.length > 0 ? <Gantt run={run} steps={steps} /> : !run.error && <Empty title="It had no steps" />}
          </>
        )}
      </Await>
    </Panel>
  );
}

export function Runs({ database: { name } }: ViewProps): VNode {
  const chosen = useStore(route)[3];
  const [search, setSearch] = useState('');
  const loaded = useLoad(
    (signal) => loadRuns(name, mostRuns, signal),
    [useRevision()],
    (runs) => (runs?.some((run) => run.outcome === 'Running') ? 1000 : 5000),
  );
  return (
    <Await of={loaded}>
      {(runs) => {
        const current = chosen ? runs.find((run) => String(run.id) === chosen) : runs[0];
        const rows = runs.filter((run) => includesText(`${run.command} ${run.user} ${run.outcome}`, search));
        return (
          <>
            <Trends database={name} runs={runs} />
            <Panel
              title="Runs"
              note={runs.length === mostRuns && `The last ${mostRuns}`}
              actions={<Search label="Find a run" value={search} onChange={setSearch} />}
              class="fill short"
            >
              {rows.length === 0 ? (
                <Empty title={search ? 'No run matches' : 'Nothing has run yet'} />
              ) : (
                <List
                  label="Runs"
                  columns={columns}
                  rows={rows}
                  isPicked={(run) => run === current}
                  onPick={(run) => go('history', name, 'runs', run.id)}
                />
              )}
            </Panel>
            {current && <RunPanel key={current.id} run={current} />}
            {chosen && !current && <Warnings texts={[`Run ${chosen} is not among the last ${mostRuns}.`]} />}
          </>
        );
      }}
    </Await>
  );
}
