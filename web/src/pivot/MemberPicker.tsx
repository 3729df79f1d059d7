import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Member } from '../api/results.ts';
import { execute } from '../api/xmla.ts';
import { useLoad } from '../lib/load.ts';
import type { Field } from '../model/fields.ts';
import { Button, Check, Search } from '../ui/controls.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Await, Empty } from '../ui/layout.tsx';
import { membersMdx } from './design.ts';

const mostMembers = 500;

interface PickerProps {
  database: string;
  cube: string;
  field: Field;
  chosen: Member[];
  onChoose: (members: Member[]) => void;
  onClose: () => void;
}

export function MemberPicker({ database, cube, field, chosen, onChoose, onClose }: PickerProps): VNode {
  const [search, setSearch] = useState('');
  const [picked, setPicked] = useState(chosen);
  const found = useLoad(
    async (signal) => {
      const { cellset } = await execute(membersMdx(cube, field, search, mostMembers), { Catalog: database }, signal);
      return cellset?.axes[1]?.tuples.flat() ?? [];
    },
    [search],
  );
  const has = (members: Member[], member: Member): boolean =>
    members.some((one) => one.uniqueName === member.uniqueName);
  const entry = (member: Member): VNode => (
    <Check
      key={member.uniqueName}
      label={member.caption || '(blank)'}
      value={has(picked, member)}
      onChange={(isOn) =>
        setPicked(isOn ? [...picked, member] : picked.filter((one) => one.uniqueName !== member.uniqueName))
      }
    />
  );
  return (
    <Dialog
      title={`Filter ${field.caption}`}
      onClose={onClose}
      buttons={<Button onClick={() => setPicked([])}>Clear</Button>}
      action={{ label: 'Apply', run: () => onChoose(picked) }}
    >
      <Search label="Find members at any level" value={search} onChange={setSearch} />
      <div class="members">
        <Await of={found}>
          {(members) => (
            <>
              {[...picked.filter((one) => !has(members, one)), ...members].map(entry)}
              {members.length === 0 && <Empty title="No member matches" />}
              {members.length === mostMembers && <small>These are the first {mostMembers}. Search for others.</small>}
            </>
          )}
        </Await>
      </div>
    </Dialog>
  );
}
