import type { VNode } from 'preact';
import { formatCount, formatDuration } from '../lib/format.ts';
import { isUnfinished, type Run, type Step } from '../model/runs.ts';
import { List } from '../ui/List.tsx';

/** Each step of a run, as a bar on the run's time. */
export function Gantt({ run, steps }: { run: Run; steps: Step[] }): VNode {
  const isRunning = run.outcome === 'Running';
  const endOf = (step: Step): number => (step.startedAt ?? run.startedAt) - run.startedAt + (step.duration ?? 0);
  const whole = Math.max(run.duration ?? 1, ...steps.map(endOf));
  const bar = (step: Step): VNode | undefined => {
    if (step.startedAt === undefined) return undefined;
    const start = step.startedAt - run.startedAt;
    const look = isUnfinished(step) ? (isRunning ? 'running' : 'cut') : '';
    const style = { left: `${(100 * start) / whole}%`, width: `${(100 * (step.duration ?? whole - start)) / whole}%` };
    return <span class={`bar ${look}`} style={style} role="img" aria-label={`Began after ${formatDuration(start)}`} />;
  };
  const took = (step: Step): string =>
    isUnfinished(step) ? (isRunning ? 'running' : 'stopped') : formatDuration(step.duration);
  return (
    <div class="gantt" style={{ height: `${(Math.min(steps.length, 14) + 1) * 32 + 1}px` }}>
      <List
        label="Steps of the run"
        rows={steps}
        followsEnd={isRunning}
        columns={[
          { title: 'Step', show: (step) => step.object, width: 'minmax(120px, 5fr)' },
          { title: 'Reason', show: (step) => step.reason, width: 'minmax(60px, 4fr)' },
          { title: 'Rows', show: (step) => formatCount(step.rows), isNumber: true, width: '104px' },
          { title: 'Took', show: took, isNumber: true, width: '92px' },
          {
            title: `0 to ${formatDuration(whole)}`,
            show: (step) => <span class="track">{bar(step)}</span>,
            width: 'minmax(120px, 5fr)',
          },
        ]}
      />
    </div>
  );
}
