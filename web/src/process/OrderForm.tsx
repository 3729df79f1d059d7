import type { VNode } from 'preact';
import { may, type Database } from '../app/account.ts';
import type { Inventory, Item } from '../model/inventory.ts';
import { Check, Select, TextField } from '../ui/controls.tsx';
import { refreshType, typesFor, type Order } from './order.ts';

interface FormProps {
  database: Database;
  inventory: Inventory;
  picked: Item[];
  order: Order;
  onChange: (changes: Partial<Order>) => void;
}

type Flag = { [Name in keyof Order]: Order[Name] extends boolean ? Name : never }[keyof Order];

export function OrderForm({ database, inventory, picked, order, onChange }: FormProps): VNode {
  const refresh = {
    name: refreshType,
    title: picked.length > 0 ? 'Refresh the picked objects' : 'Refresh what changed',
    help: `${picked.length > 0 ? 'Reloads them' : 'Compares with the source and loads only what differs'}, under the guards and checks.`,
  };
  const types = [
    ...(may(database, 'process') ? [refresh] : []),
    ...typesFor(inventory).map((type) => ({ ...type, title: `Process ${type.title}` })),
  ];
  const isRefresh = order.type === refreshType;
  const isWhole = isRefresh && picked.length === 0;
  const takesQuery = order.type === 'ProcessAdd' && picked[0]?.kind === 'Partition';
  const flag = (name: Flag, label: string): VNode => (
    <Check label={label} value={order[name]} onChange={(value) => onChange({ [name]: value })} />
  );
  const count = (name: 'lastMonths' | 'maxParallel', label: string): VNode => (
    <TextField
      label={label}
      type="number"
      placeholder="All"
      value={order[name]}
      onChange={(value) => onChange({ [name]: value })}
    />
  );
  return (
    <div class="content">
      <div class="row">
        <Select
          label="Type"
          value={order.type}
          options={types.map(({ name, title }) => [name, title] as const)}
          onChange={(type) => onChange({ type })}
        />
        <span class="note">{types.find((type) => type.name === order.type)?.help}</span>
      </div>
      {takesQuery && (
        <textarea
          aria-label="The query of the rows to add"
          placeholder="The query of the rows to add"
          rows={3}
          spellcheck={false}
          value={order.query}
          onInput={(event) => onChange({ query: event.currentTarget.value })}
        />
      )}
      <div class="row inline">
        {isWhole && count('lastMonths', 'Last months')}
        {count('maxParallel', 'Objects at once')}
        {isWhole && flag('full', 'Reload everything')}
        {isRefresh && may(database, 'administer') && flag('allowDataLoss', 'Allow data loss')}
        {isRefresh && may(database, 'administer') && flag('skipChecks', 'Skip checks')}
        {!isRefresh && !inventory.takesTmsl && flag('affected', 'Also process affected objects')}
        {takesQuery && inventory.takesTmsl && flag('queryIsM', 'The query is M')}
      </div>
    </div>
  );
}
