import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { runningJob } from '../api/jobs.ts';
import { execute, operate, planOnly, reportOf, type Report } from '../api/xmla.ts';
import { may, type Database, type ViewProps } from '../app/account.ts';
import { countOf } from '../lib/format.ts';
import { messageOf, useLoad, useRevision, useTask, type Task } from '../lib/load.ts';
import { storesBy, useStore } from '../lib/store.ts';
import { describe, type Inventory } from '../model/inventory.ts';
import { pickedItems, selectionOf, useOverview, type Overview } from '../model/overview.ts';
import { ObjectTree } from '../state/ObjectTree.tsx';
import { Button, CopyButton, Search, Segments } from '../ui/controls.tsx';
import { Code, Dialog } from '../ui/Dialog.tsx';
import { Await, Empty, Failure, Notice, Outcome, Panel, Warnings } from '../ui/layout.tsx';
import { commandOf, firstOrder, refreshOptions, refreshType } from './order.ts';
import { OrderForm } from './OrderForm.tsx';
import { Plan } from './Plan.tsx';
import { Progress } from './Progress.tsx';
import { followJob, startCommand, startRefresh, workOf } from './work.ts';

const orderOf = storesBy(() => firstOrder);
/** A plan holds for one command, until anything changes. */
const planOf = storesBy<Task<{ command: string; revision: number; report: Report }>>(() => ({}));

interface ScriptProps {
  command: string;
  language: string;
  /** The members of a refresh, whose plan the server can write out. */
  refresh?: object;
  onClose: () => void;
}

function ScriptDialog({ command, language, refresh, onClose }: ScriptProps): VNode {
  const [form, setForm] = useState<'command' | 'plan'>('command');
  const [script, start] = useTask<{ text: string; warnings: string[] }>();
  const choose = (next: typeof form): void => {
    setForm(next);
    if (next === 'command' || script.data) return;
    start(async (signal) => {
      const { rows, warnings } = await operate({ refreshChanges: { ...refresh, script: true } }, planOnly, signal);
      return { text: rows.flatMap((row) => Object.values(row)).join('\n'), warnings };
    });
  };
  const text = form === 'command' ? command : script.data?.text;
  const forms = [['command', 'The operation'] as const, ['plan', `Its plan as ${language}`] as const];
  return (
    <Dialog title="Script" onClose={onClose} buttons={text && <CopyButton text={text} />} isWide>
      {refresh && <Segments label="Form" value={form} options={forms} onChange={choose} />}
      {form === 'command' ? (
        <Code text={command} />
      ) : (
        <Outcome of={script} waiting="Planning">
          {(made) => (
            <>
              <p class="note">A script does today's steps, with no guards or checks.</p>
              <Warnings texts={made.warnings} />
              {made.text ? <Code text={made.text} /> : <Empty title="There is nothing to do" />}
            </>
          )}
        </Outcome>
      )}
    </Dialog>
  );
}

function Commands({ database, inventory }: { database: Database; inventory: Inventory }): VNode {
  const { name } = database;
  const revision = useRevision();
  const work = useStore(workOf(name));
  const picked = pickedItems(inventory, useStore(selectionOf(name)));
  const kept = useStore(orderOf(name));
  const order = kept.type === refreshType && !may(database, 'process') ? { ...kept, type: 'ProcessDefault' } : kept;
  const [planning, plan] = useTask(planOf(name));
  const [starting, start] = useTask();
  const [showsScript, setShowsScript] = useState(false);

  let command = '';
  let obstacle: string | undefined;
  try {
    command = commandOf(order, inventory, picked);
  } catch (error) {
    obstacle = messageOf(error);
  }
  const isRefresh = order.type === refreshType;
  const isPlanned = planning.data?.command === command && planning.data.revision === revision;
  const isRunning = (work !== undefined && !work.ending) || starting.cancel !== undefined;
  // Only a refresh has guards against losing data.
  const needsPlan = !isPlanned && (!isRefresh || order.allowDataLoss);

  const makePlan = (): void => {
    if (!isRunning) workOf(name).set(undefined);
    plan(async (signal) => ({ command, revision, report: reportOf(await execute(command, planOnly, signal)) }));
  };
  const run = (): void => {
    planning.cancel?.();
    planOf(name).set({});
    // Leave to overrule the guards is given for one run.
    orderOf(name).patch({ allowDataLoss: false, skipChecks: false });
    if (isRefresh) start(() => startRefresh(name, refreshOptions(order, picked)));
    else startCommand(name, command);
  };
  const [first] = picked;
  const target = !first
    ? 'the whole database'
    : picked.length === 1
      ? describe(first)
      : countOf(picked.length, 'object');
  const language = inventory.takesTmsl ? 'TMSL' : 'XMLA';
  const actions = (
    <>
      <Button icon="query" disabled={!command} onClick={() => setShowsScript(true)}>
        Script
      </Button>
      <Button look={isPlanned ? undefined : 'primary'} disabled={!command} onClick={makePlan}>
        Plan
      </Button>
      <Button
        look={isPlanned ? 'primary' : undefined}
        icon="play"
        hint={needsPlan ? 'See the plan first' : undefined}
        disabled={!command || needsPlan || isRunning}
        onClick={run}
      >
        Run
      </Button>
    </>
  );
  const noPlan = <Empty title="No plan yet">A plan lists each step and its impact, and changes nothing.</Empty>;
  return (
    <div class="stack">
      <Panel title="Command" note={`For ${target}`} actions={actions}>
        <OrderForm
          database={database}
          inventory={inventory}
          picked={picked}
          order={order}
          onChange={orderOf(name).patch}
        />
        {obstacle && <Notice tone="warn">{obstacle}</Notice>}
        <Failure of={starting} />
      </Panel>
      {work && <Progress key={work.requestId} database={database} work={work} />}
      {(!work || isPlanned || planning.cancel || planning.error) && (
        <Panel title="Plan" note={isPlanned && 'Nothing has been changed'}>
          <Outcome of={planning} waiting="Planning" idle={noPlan}>
            {({ report }) => (isPlanned ? <Plan report={report} /> : noPlan)}
          </Outcome>
        </Panel>
      )}
      {showsScript && (
        <ScriptDialog
          command={command}
          language={language}
          refresh={
            isRefresh && may(database, 'administer') ? { database: name, ...refreshOptions(order, picked) } : undefined
          }
          onClose={() => setShowsScript(false)}
        />
      )}
    </div>
  );
}

function Picker({ database, overview }: { database: string; overview: Overview }): VNode {
  const [search, setSearch] = useState('');
  const picked = useStore(selectionOf(database));
  const actions = (
    <>
      {picked.size > 0 && (
        <Button label="Clear selection" onClick={() => selectionOf(database).set(new Set())}>
          Clear
        </Button>
      )}
      <Search label="Find an object" value={search} onChange={setSearch} />
    </>
  );
  return (
    <Panel title="Objects" actions={actions} class="fill">
      <ObjectTree database={database} overview={overview} search={search} isNarrow />
    </Panel>
  );
}

export function ProcessView({ database }: ViewProps): VNode {
  // A job may come from a schedule, another user, or this page before it was loaded again.
  const adoptJob = async (signal: AbortSignal): Promise<void> => {
    const job = may(database, 'process') ? await runningJob(database.name, signal) : undefined;
    const work = workOf(database.name).value;
    if (job && (!work || work.ending)) followJob(database.name, job);
  };
  useLoad(adoptJob, [], () => 5000);
  return (
    <Await of={useOverview(database)}>
      {(overview) => (
        <div class="split">
          <Picker database={database.name} overview={overview} />
          <Commands database={database} inventory={overview.inventory} />
        </div>
      )}
    </Await>
  );
}
