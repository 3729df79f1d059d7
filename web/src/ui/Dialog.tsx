import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useTask } from '../lib/load.ts';
import { Button, CopyButton } from './controls.tsx';
import { Failure } from './layout.tsx';

interface DialogProps {
  title: string;
  onClose: () => void;
  /** The dialog closes when it succeeds, and shows the error when it fails. */
  action?: { label: string; run: () => Promise<void> | void; isDanger?: boolean; disabled?: boolean };
  buttons?: ComponentChildren;
  isWide?: boolean;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, action, buttons, isWide, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const [task, start] = useTask();
  const isBusy = task.cancel !== undefined;
  useLayoutEffect(() => dialog.current?.showModal(), []);
  // Closed by its own method, it gives the focus back.
  const close = (): void => dialog.current?.close();
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!action || action.disabled || isBusy) return;
    start(async () => {
      await action.run();
      close();
    });
  };
  return (
    <dialog
      ref={dialog}
      class={isWide ? 'wide' : ''}
      aria-label={title}
      onClose={onClose}
      onCancel={(event) => {
        if (isBusy) event.preventDefault();
      }}
    >
      <form onSubmit={submit}>
        <h2>{title}</h2>
        <div class="content">{children}</div>
        <Failure of={task} />
        <footer>
          {isBusy && <span class="spinner" role="status" aria-label="Working" />}
          {buttons}
          <Button onClick={close} disabled={isBusy}>
            {action ? 'Cancel' : 'Close'}
          </Button>
          {action && (
            <Button look={action.isDanger ? 'danger' : 'primary'} disabled={isBusy || action.disabled}>
              {action.label}
            </Button>
          )}
        </footer>
      </form>
    </dialog>
  );
}

export function Code({ text }: { text: string }): VNode {
  return <pre tabIndex={0}>{text}</pre>;
}

export function CodeDialog({ title, text, onClose }: { title: string; text: string; onClose: () => void }): VNode {
  return (
    <Dialog title={title} onClose={onClose} buttons={<CopyButton text={text} />} isWide>
      <Code text={text} />
    </Dialog>
  );
}
