import type { VNode } from 'preact';
import { may, type Database } from '../app/account.ts';
import { linkTo } from '../app/route.ts';
import { Gantt } from '../history/Gantt.tsx';
import { Messages } from '../history/Messages.tsx';
import { countOf, formatDuration } from '../lib/format.ts';
import { useLoad, useNow, useTask } from '../lib/load.ts';
import { loadDetails, loadRuns } from '../model/loaders.ts';
import { mostSteps } from '../model/runs.ts';
import { Button } from '../ui/controls.tsx';
import { Badge, Empty, Failure, Panel, Waiting } from '../ui/layout.tsx';
import { workOf, type Work } from './work.ts';

/** The steps of work as they happen, and then its outcome. */
export function Progress({ database, work }: { database: Database; work: Work }): VNode {
  const { ending } = work;
  const now = useNow(!ending);
  const [cancelling, cancel] = useTask();
  const seesSteps = may(database, 'administer');
  const progress = useLoad(
    async (signal) => {
      const runs = seesSteps ? await loadRuns(database.name, 50, signal) : [];
      const run = runs.find((one) => one.requestId === work.requestId);
      return run && { run, ...(await loadDetails(run.id, signal)) };
    },
    [ending],
    (data) => (ending ? undefined : 400 + (data?.steps.length ?? 0)),
  );
  const { run, steps = [], warnings = [] } = progress.data ?? {};
  const done = steps.filter((step) => step.duration !== undefined).length;
  const facts = [
    formatDuration(ending && run ? run.duration : (work.endedAt ?? now) - work.startedAt),
    run &&
      (run.stepCount > mostSteps
        ? `${countOf(run.stepCount, 'step')}, the first listed`
        : `${countOf(done, 'step')} done`),
    run?.version !== undefined && `version ${run.version}`,
    !ending && (work.isJob ? 'goes on if you close this page' : 'keep this page open'),
  ];
  const note = (
    <>
      <span role="status">
        <Badge word={ending?.outcome ?? 'Running'} />
      </span>{' '}
      {facts.filter(Boolean).join(' · ')}
    </>
  );
  const actions = ending ? (
    <>
      {run && <a href={linkTo('history', database.name, 'runs', run.id)}>Show in the history</a>}
      <Button look="quiet" icon="close" label="Dismiss" onClick={() => workOf(database.name).set(undefined)} />
    </>
  ) : (
    <Button icon="stop" onClick={() => cancel(work.cancel)}>
      Cancel the run
    </Button>
  );
  return (
    <Panel title="Run" note={note} actions={actions} class={ending ? '' : 'busy'}>
      {!ending && <Failure of={cancelling} />}
      <Failure of={progress} />
      <Messages error={ending?.error} warnings={ending?.warnings ?? warnings} />
      {run && steps.length > 0 && <Gantt run={run} steps={steps} />}
      {steps.length === 0 && !ending && <Waiting text="Working" />}
      {steps.length === 0 && ending && !ending.error && !progress.isBusy && (
        <Empty title={seesSteps ? 'There was nothing to load' : 'It has ended'} />
      )}
    </Panel>
  );
}
