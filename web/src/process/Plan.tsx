import type { VNode } from 'preact';
import type { Row } from '../api/results.ts';
import type { Report } from '../api/xmla.ts';
import { countOf, formatCount } from '../lib/format.ts';
import { Empty, Figures, Warnings } from '../ui/layout.tsx';
import { badgeColumn, countColumn, Table, textColumn } from '../ui/Table.tsx';

const total = (rows: Row[], column: string): number => rows.reduce((sum, row) => sum + Number(row[column] ?? 0), 0);

function RefreshPlan({ rows }: { rows: Row[] }): VNode {
  const changes = rows.filter((row) => row.ACTION !== 'Keep');
  const loads = changes.filter((row) => row.ACTION === 'Load' || row.ACTION === 'Append');
  const growth = total(loads, 'ROWS_AFTER') - total(loads, 'ROWS_BEFORE');
  return (
    <>
      <Figures
        figures={[
          ['Steps', changes.length === 0 ? 'Nothing to do' : formatCount(changes.length)],
          ['Rows in what is loaded', loads.length > 0 && formatCount(total(loads, 'ROWS_AFTER'))],
          ['Change in rows', loads.length > 0 && `${growth > 0 ? '+' : ''}${formatCount(growth)}`],
          ['Finding out took', countOf(total(rows, 'SOURCE_QUERIES'), 'query', 'queries')],
        ]}
      />
      <Table
        label="Steps"
        rows={[...changes, ...rows.filter((row) => row.ACTION === 'Keep')]}
        columns={[
          badgeColumn('Step', 'ACTION'),
          textColumn('Object', 'OBJECT'),
          textColumn('Reason', 'REASON'),
          countColumn('Rows', 'ROWS_BEFORE'),
          countColumn('Expected', 'ROWS_AFTER'),
        ]}
      />
    </>
  );
}

export function ImpactTable({ rows }: { rows: Row[] }): VNode {
  if (rows.length === 0) return <Empty title="There is nothing to do" />;
  return (
    <Table
      label="Steps"
      rows={rows}
      columns={[badgeColumn('Leaves it', 'Impact'), textColumn('Step', 'Description')]}
    />
  );
}

/** What a refresh or a process command would do. */
export function Plan({ report: { rows, warnings } }: { report: Report }): VNode {
  return (
    <>
      <Warnings texts={warnings} />
      {rows[0]?.ACTION === undefined ? <ImpactTable rows={rows} /> : <RefreshPlan rows={rows} />}
    </>
  );
}
