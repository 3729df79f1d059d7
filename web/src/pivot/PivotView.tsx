import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ViewProps } from '../app/account.ts';
import { go, route } from '../app/route.ts';
import { useLoad, useRevision } from '../lib/load.ts';
import { storesBy, useStore } from '../lib/store.ts';
import { loadCubes, loadFields, type Field } from '../model/fields.ts';
import { Select } from '../ui/controls.tsx';
import { Await, Empty, Panel } from '../ui/layout.tsx';
import { emptyDesign, type Design } from './design.ts';
import { FieldList } from './FieldList.tsx';
import { MemberPicker } from './MemberPicker.tsx';
import './pivot.css';
import { PivotTable } from './PivotTable.tsx';
import { Zones } from './Zones.tsx';

/** By database and cube. */
const designOf = storesBy<Design | undefined>(() => undefined);

interface PivotProps {
  database: string;
  cubes: string[];
  cube: string;
  fields: Field[];
}

function Pivot({ database, cubes, cube, fields }: PivotProps): VNode {
  const store = designOf(JSON.stringify([database, cube]));
  const design = useStore(store) ?? {
    ...emptyDesign,
    values: fields.filter((field) => field.kind === 'measure').slice(0, 1),
  };
  const [filtering, setFiltering] = useState<Field>();
  const choice = cubes.length > 1 && (
    <Select label="Cube" value={cube} options={cubes} onChange={(next) => go('pivot', database, next)} />
  );
  return (
    <div class="split narrow">
      <Panel title="Fields" note={!choice && cube} actions={choice} class="fill">
        <FieldList fields={fields} design={design} onChange={store.set} />
      </Panel>
      <div class="stack">
        <Zones design={design} onChange={store.set} onFilter={setFiltering} />
        <PivotTable database={database} cube={cube} design={design} onChange={store.set} />
      </div>
      {filtering && (
        <MemberPicker
          database={database}
          cube={cube}
          field={filtering}
          chosen={design.chosen[filtering.uniqueName] ?? []}
          onChoose={(members) => store.patch({ chosen: { ...design.chosen, [filtering.uniqueName]: members } })}
          onClose={() => setFiltering(undefined)}
        />
      )}
    </div>
  );
}

export function PivotView({ database: { name } }: ViewProps): VNode {
  const chosen = useStore(route)[2];
  const loaded = useLoad(
    async (signal) => {
      const cubes = await loadCubes(name, signal);
      const cube = cubes.find((one) => one === chosen) ?? cubes[0];
      return cube === undefined ? null : { cubes, cube, fields: await loadFields(name, cube, signal) };
    },
    [chosen, useRevision()],
  );
  const none = <Empty title="No cube has data">A cube can be queried once it has been processed.</Empty>;
  return <Await of={loaded}>{(found) => (found ? <Pivot key={found.cube} database={name} {...found} /> : none)}</Await>;
}
