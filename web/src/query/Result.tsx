import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { downloadCsv } from '../lib/csv.ts';
import { countOf, formatDuration } from '../lib/format.ts';
import { useNow, useTask } from '../lib/load.ts';
import { sheetOfCellset, sheetOfRowset } from '../lib/sheet.ts';
import { Button, Segments } from '../ui/controls.tsx';
import { Grid } from '../ui/Grid.tsx';
import { Empty, Failure, Notice, Panel, Waiting, Warnings } from '../ui/layout.tsx';
import type { Execution } from './run.ts';

export function Result({ execution }: { execution: Execution }): VNode {
  const { answer, startedAt, endedAt, isPlan } = execution;
  const now = useNow(!answer);
  const [cancelling, cancel] = useTask();
  const [chosen, setChosen] = useState('1');
  const sheets = useMemo(
    () => (answer?.cellset ? [sheetOfCellset(answer.cellset)] : (answer?.rowsets.map(sheetOfRowset) ?? [])),
    [answer],
  );
  const sheet = sheets[Number(chosen) - 1];
  const rows = sheet && sheet.rows - sheet.headRows;
  const note = [
    rows !== undefined && countOf(rows, 'row'),
    formatDuration((endedAt ?? now) - startedAt),
    isPlan && 'nothing has been changed',
  ];
  const actions = sheet && (
    <>
      {sheets.length > 1 && (
        <Segments
          label="Table"
          value={chosen}
          onChange={setChosen}
          options={sheets.map((_, at) => [`${at + 1}`, `Table ${at + 1}`] as const)}
        />
      )}
      <Button icon="download" onClick={() => downloadCsv(sheet, 'result')}>
        CSV
      </Button>
    </>
  );
  return (
    <Panel title="Result" note={note.filter(Boolean).join(' · ')} actions={actions} class="fill">
      {answer ? (
        <>
          <Failure of={{ error: answer.errors.map((error) => error.text).join('\n') || undefined }} />
          <Warnings texts={answer.warnings} />
          {!sheet && answer.errors.length === 0 && <Notice tone="good">It succeeded.</Notice>}
          {sheet &&
            (rows === 0 ? (
              <Empty title="The answer has no rows" />
            ) : (
              <Grid key={chosen} label="Result" sheet={sheet} />
            ))}
        </>
      ) : (
        <>
          <Failure of={cancelling} />
          <Waiting text="Running" onCancel={() => cancel(execution.cancel)} />
        </>
      )}
    </Panel>
  );
}
