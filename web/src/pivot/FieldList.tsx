import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { includesText } from '../lib/format.ts';
import type { Field } from '../model/fields.ts';
import { Button, Search } from '../ui/controls.tsx';
import { Icon } from '../ui/Icon.tsx';
import { Empty } from '../ui/layout.tsx';
import { place, zoneOf, type Design } from './design.ts';
import { draggable } from './drag.ts';

interface FieldListProps {
  fields: Field[];
  design: Design;
  onChange: (design: Design) => void;
}

/** With more fields than this, their groups begin closed. */
const mostOpen = 40;

export function FieldList({ fields, design, onChange }: FieldListProps): VNode {
  const [search, setSearch] = useState('');
  const found = fields.filter((field) =>
    search.split(' ').every((word) => includesText(`${field.group} ${field.caption}`, word)),
  );
  const groups = Map.groupBy(found, (field) => `${field.kind === 'measure' ? 'Σ ' : ''}${field.group}`);
  const entry = (field: Field): VNode => {
    const isUsed = zoneOf(design, field) !== undefined;
    const usual = field.kind === 'measure' ? 'values' : 'rows';
    return (
      <li key={field.uniqueName} {...draggable(field)}>
        <button
          class="name"
          aria-pressed={isUsed}
          onClick={() => onChange(place(design, field, isUsed ? undefined : usual))}
        >
          <span class="tick">{isUsed && <Icon name="check" />}</span>
          <span>{field.caption}</span>
          {field.kind === 'hierarchy' && <small aria-hidden="true">hierarchy</small>}
        </button>
        {field.kind !== 'measure' &&
          (['rows', 'columns', 'filters'] as const).map((zone) => (
            <Button
              key={zone}
              look="quiet"
              icon={zone === 'filters' ? 'filter' : zone}
              label={`Put ${field.caption} on ${zone}`}
              onClick={() => onChange(place(design, field, zone))}
            />
          ))}
      </li>
    );
  };
  return (
    <div class="fields">
      <Search label="Find a field" value={search} onChange={setSearch} />
      <div>
        {found.length === 0 && <Empty title="No field matches" />}
        {[...groups].map(([title, members]) => (
          <details key={title} open={found.length <= mostOpen}>
            <summary>{title}</summary>
            <ul>{members.map(entry)}</ul>
          </details>
        ))}
      </div>
    </div>
  );
}
