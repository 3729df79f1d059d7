import type { VNode } from 'preact';
import { discover } from '../api/xmla.ts';
import { formatCount, formatDuration, formatTime } from '../lib/format.ts';
import { useLoad } from '../lib/load.ts';
import type { Run } from '../model/runs.ts';
import { Chart, type ChartData } from '../ui/Chart.tsx';
import { Await, Empty, Panel } from '../ui/layout.tsx';

const mostRuns = 50;

/** The time and the rows of the latest runs that loaded anything. */
export function Trends({ database, runs }: { database: string; runs: Run[] }): VNode {
  const loads = runs
    .slice(0, mostRuns)
    .filter((run) => run.outcome === 'Succeeded' && run.stepCount > 0 && /^(process|refresh)/i.test(run.command))
    .reverse();
  const trends = useLoad(
    async (signal) => {
      const steps = await discover('CUBEKILN_HISTORY_DETAILS', { DATABASE_NAME: database, LAST: mostRuns }, signal);
      const byRun = Map.groupBy(steps, (step) => Number(step.RUN_ID));
      const rowsOf = (run: Run): number => {
        // An object's rows count once, though it may be loaded in one step and indexed in another.
        const timed = byRun.get(run.id)?.filter((step) => step.DURATION_MS !== undefined && Number(step.ROWS) > 0);
        const objects = new Map(timed?.map((step) => [step.OBJECT, Number(step.ROWS)]));
        return [...objects.values()].reduce((sum, rows) => sum + rows, 0);
      };
      const chart = (name: string, values: number[], format: (value: number) => string): ChartData => ({
        categories: loads.map((run) => `Run ${run.id}`),
        series: [
          {
            name,
            values,
            texts: values.map((value, at) => `${format(value)}, at ${formatTime(loads[at]?.startedAt)}`),
          },
        ],
      });
      return {
        time: chart(
          'Took',
          loads.map((run) => run.duration ?? 0),
          formatDuration,
        ),
        rows: chart('Rows', loads.map(rowsOf), formatCount),
      };
    },
    [loads.at(-1)?.id],
  );
  const panel = (title: string, name: 'time' | 'rows'): VNode => (
    <Panel title={title}>
      {loads.length === 0 ? (
        <Empty title="No run has loaded anything yet" />
      ) : (
        <Await of={trends}>
          {(charts) => (
            <Chart
              label={title}
              kind="bars"
              data={charts[name]}
              height={124}
              formatTick={name === 'time' ? formatDuration : undefined}
            />
          )}
        </Await>
      )}
    </Panel>
  );
  return (
    <div class="pair">
      {panel('Time of each load', 'time')}
      {panel('Rows of each load', 'rows')}
    </div>
  );
}
