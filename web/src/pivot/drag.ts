import { Store } from '../lib/store.ts';
import type { Field } from '../model/fields.ts';

/** The field that is being dragged. */
export const dragged = new Store<Field | undefined>(undefined);

interface Draggable {
  draggable: boolean;
  onDragStart: (event: DragEvent) => void;
  onDragEnd: () => void;
}

export const draggable = (field: Field): Draggable => ({
  draggable: true,
  onDragStart(event) {
    event.dataTransfer?.setData('text/plain', field.uniqueName);
    dragged.set(field);
  },
  onDragEnd: () => dragged.set(undefined),
});
