import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Cellset } from '../api/results.ts';
import { execute } from '../api/xmla.ts';
import { downloadCsv } from '../lib/csv.ts';
import { countOf, formatCount } from '../lib/format.ts';
import { useLoad, useRevision } from '../lib/load.ts';
import { sheetOfCellset } from '../lib/sheet.ts';
import { toggled } from '../lib/store.ts';
import { Chart } from '../ui/Chart.tsx';
import { Button, Check, Segments, Select } from '../ui/controls.tsx';
import { CodeDialog } from '../ui/Dialog.tsx';
import { Grid, type Drill } from '../ui/Grid.tsx';
import { Empty, Failure, Panel, Waiting, Warnings } from '../ui/layout.tsx';
import { chartOf, mostCategories, mostSeries } from './chartData.ts';
import { isAll, mdxOf, type Design } from './design.ts';

interface PivotChartProps {
  cellset: Cellset;
  design: Design;
  kind: 'bars' | 'lines';
}

function PivotChart({ cellset, design, kind }: PivotChartProps): VNode {
  const [chosen, setChosen] = useState('');
  const measure = design.values.find((field) => field.uniqueName === chosen) ?? design.values[0];
  const { data, isCut } = useMemo(() => chartOf(cellset, design, measure?.uniqueName ?? ''), [cellset, measure]);
  const measures = design.values.map((field) => [field.uniqueName, field.caption] as const);
  return (
    <div class="pivot-chart">
      <div class="row">
        {measures.length > 1 && (
          <Select
            label="Measure of the chart"
            value={measure?.uniqueName ?? ''}
            options={measures}
            onChange={setChosen}
          />
        )}
        {isCut && (
          <small>
            A chart shows the first {mostSeries} columns and {formatCount(mostCategories)} rows.
          </small>
        )}
      </div>
      {data.series.length > 0 && data.categories.length > 0 ? (
        <Chart label={`Chart of ${measure?.caption ?? ''}`} kind={kind} data={data} height={220} />
      ) : (
        <Empty title="There is nothing to chart" />
      )}
    </div>
  );
}

interface PivotTableProps {
  database: string;
  cube: string;
  design: Design;
  onChange: (design: Design) => void;
}

export function PivotTable({ database, cube, design, onChange }: PivotTableProps): VNode {
  const [chart, setChart] = useState<'none' | 'bars' | 'lines'>('none');
  const [showsMdx, setShowsMdx] = useState(false);
  const mdx = design.values.length > 0 ? mdxOf(cube, design) : '';
  const loaded = useLoad(
    async (signal) => {
      if (!mdx) return undefined;
      const { cellset, warnings } = await execute(mdx, { Catalog: database }, signal);
      // Until the next answer comes, this one is drawn by the design that it was asked with.
      return cellset && { cellset, warnings, design, sheet: sheetOfCellset(cellset) };
    },
    [mdx, useRevision()],
  );
  // Figures of another layout must not stand under an error.
  const shown = loaded.error === undefined ? loaded.data : undefined;
  const drill: Drill = {
    isTotal: ({ member }) => member !== undefined && isAll(shown?.design ?? design, member),
    isOpen: (cell) =>
      cell.member?.hasChildren && !drill.isTotal(cell)
        ? (shown?.design.opened[cell.hierarchy ?? '']?.includes(cell.member.uniqueName) ?? false)
        : undefined,
    toggle(cell) {
      const { hierarchy = '', member } = cell;
      const opened = toggled(design.opened[hierarchy] ?? [], member?.uniqueName ?? '', !drill.isOpen(cell));
      onChange({ ...design, opened: { ...design.opened, [hierarchy]: opened } });
    },
  };
  const hasDrilled = Object.values(design.opened).some((members) => members.length > 0);
  const actions = (
    <>
      <Check label="Totals" value={design.hasTotals} onChange={(hasTotals) => onChange({ ...design, hasTotals })} />
      <Check
        label="Hide empty"
        value={design.hidesEmpty}
        onChange={(hidesEmpty) => onChange({ ...design, hidesEmpty })}
      />
      <Button disabled={!hasDrilled} onClick={() => onChange({ ...design, opened: {} })}>
        Collapse
      </Button>
      <Button
        icon="swap"
        label="Swap rows and columns"
        onClick={() => onChange({ ...design, rows: design.columns, columns: design.rows })}
      />
      <Segments
        label="Chart"
        value={chart}
        onChange={setChart}
        options={[
          ['none', 'No chart'],
          ['bars', 'Bars'],
          ['lines', 'Lines'],
        ]}
      />
      <Button icon="query" disabled={!mdx} onClick={() => setShowsMdx(true)}>
        MDX
      </Button>
      <Button
        icon="download"
        disabled={!shown || loaded.isBusy}
        onClick={() => shown && downloadCsv(shown.sheet, cube)}
      >
        CSV
      </Button>
    </>
  );
  const isBlank = shown?.cellset.axes.some((axis) => axis.tuples.length === 0);
  return (
    <Panel
      title="Pivot table"
      note={shown && countOf(shown.cellset.cells.size, 'cell')}
      actions={actions}
      class={`fill ${loaded.isBusy ? 'busy' : ''}`}
    >
      <Failure of={loaded} />
      <Warnings texts={shown?.warnings ?? []} />
      {!mdx && <Empty title="Choose a measure">Drag fields to the rows and columns, or click them in the list.</Empty>}
      {mdx && !shown && loaded.isBusy && <Waiting />}
      {isBlank && <Empty title="No cell has a value" />}
      {shown && !isBlank && chart !== 'none' && (
        <PivotChart cellset={shown.cellset} design={shown.design} kind={chart} />
      )}
      {shown && !isBlank && <Grid label="Pivot table" sheet={shown.sheet} drill={drill} />}
      {showsMdx && <CodeDialog title="MDX" text={mdx} onClose={() => setShowsMdx(false)} />}
    </Panel>
  );
}
