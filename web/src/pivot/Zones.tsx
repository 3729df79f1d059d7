import type { VNode } from 'preact';
import { capitalized } from '../lib/format.ts';
import { useStore } from '../lib/store.ts';
import type { Field } from '../model/fields.ts';
import { Button } from '../ui/controls.tsx';
import { place, takes, zones, type Design, type Zone } from './design.ts';
import { draggable, dragged } from './drag.ts';

interface ZonesProps {
  design: Design;
  onChange: (design: Design) => void;
  onFilter: (field: Field) => void;
}

export function Zones({ design, onChange, onFilter }: ZonesProps): VNode {
  const moving = useStore(dragged);
  const drop = (event: DragEvent, zone: Zone, before?: Field): void => {
    const field = dragged.value;
    event.preventDefault();
    event.stopPropagation();
    dragged.set(undefined);
    if (field && takes(zone, field)) onChange(place(design, field, zone, before));
  };
  const chip = (zone: Zone, field: Field): VNode => {
    const chosen = design.chosen[field.uniqueName] ?? [];
    return (
      <li key={field.uniqueName} {...draggable(field)} onDrop={(event) => drop(event, zone, field)}>
        <span>
          {field.caption}
          {chosen.length > 0 && (
            <strong>: {chosen.length === 1 ? chosen[0]?.caption : `${chosen.length} members`}</strong>
          )}
        </span>
        {zone !== 'values' && (
          <Button look="quiet" icon="filter" label={`Filter ${field.caption}`} onClick={() => onFilter(field)} />
        )}
        <Button
          look="quiet"
          icon="close"
          label={`Remove ${field.caption}`}
          onClick={() => onChange(place(design, field))}
        />
      </li>
    );
  };
  return (
    <div class="zones">
      {zones.map((zone) => (
        <div
          key={zone}
          role="group"
          aria-label={capitalized(zone)}
          class={moving && takes(zone, moving) ? 'welcoming' : ''}
          onDragOver={(event) => {
            if (dragged.value && takes(zone, dragged.value)) event.preventDefault();
          }}
          onDrop={(event) => drop(event, zone)}
        >
          <h3>{capitalized(zone)}</h3>
          <ul>{design[zone].map((field) => chip(zone, field))}</ul>
          {design[zone].length === 0 && <small>Drop a {zone === 'values' ? 'measure' : 'field'} here</small>}
        </div>
      ))}
    </div>
  );
}
