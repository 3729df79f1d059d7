// Panels, and what they show while there is nothing else.

import type { ComponentChildren, VNode } from 'preact';
import { inWords } from '../lib/format.ts';
import { useLoad, type Loaded, type Task } from '../lib/load.ts';
import { Button } from './controls.tsx';
import { Icon } from './Icon.tsx';

interface PanelProps {
  title: string;
  note?: ComponentChildren;
  actions?: ComponentChildren;
  class?: string;
  children?: ComponentChildren;
}

export function Panel({ title, note, actions, children, class: look = '' }: PanelProps): VNode {
  return (
    <section class={`panel ${look}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="note">{note}</span>
        <div class="actions">{actions}</div>
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="placeholder">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Waiting({ text = 'Loading', onCancel }: { text?: string; onCancel?: () => void }): VNode {
  return (
    <div class="placeholder" role="status">
      <span class="spinner" />
      <p>{text}…</p>
      {onCancel && <Button onClick={onCancel}>Cancel</Button>}
    </div>
  );
}

interface NoticeProps {
  tone: 'bad' | 'warn' | 'good';
  onRetry?: () => void;
  children: ComponentChildren;
}

export function Notice({ tone, onRetry, children }: NoticeProps): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon name={tone === 'good' ? 'check' : 'alert'} />
      <p>{children}</p>
      {onRetry && <Button onClick={onRetry}>Try again</Button>}
    </div>
  );
}

export function Failure({ of }: { of: { error?: string; retry?: () => void } }): VNode | null {
  return of.error === undefined ? null : (
    <Notice tone="bad" onRetry={of.retry}>
      {of.error}
    </Notice>
  );
}

export function Warnings({ texts }: { texts: string[] }): VNode | null {
  return texts.length === 0 ? null : <Notice tone="warn">{texts.join('\n')}</Notice>;
}

/** Shows data once it is there. If a later load fails, the error stands above what was loaded before. */
export function Await<T>({ of, children }: { of: Loaded<T>; children: (data: T) => ComponentChildren }): VNode {
  return (
    <>
      <Failure of={of} />
      {of.data !== undefined ? children(of.data) : of.error === undefined && <Waiting />}
    </>
  );
}

interface OutcomeProps<T> {
  of: Task<T>;
  waiting: string;
  idle?: ComponentChildren;
  children: (data: T) => ComponentChildren;
}

export function Outcome<T>({ of, waiting, idle, children }: OutcomeProps<T>): VNode {
  if (of.cancel) return <Waiting text={waiting} onCancel={of.cancel} />;
  if (of.error !== undefined) return <Failure of={of} />;
  return <>{of.data === undefined ? idle : children(of.data)}</>;
}

const tones = {
  good: /^(fresh|succeeded|ok|passed|current|aggregation)$/i,
  warn: /^(stale|refused|denied|uncommitted|unprocessed|interrupted|due|merge|clear|drop|delete)$/i,
  bad: /^(failed|damaged|error|overlap|gap|timedOut)$/i,
  busy: /^(running|loaded|processed|load|update|append|create|cache|put back)$/i,
};

/** A state, outcome or step, in the colour of its meaning. */
export function Badge({ word }: { word?: string }): VNode | null {
  if (!word) return null;
  const tone = Object.entries(tones).find(([, words]) => words.test(word))?.[0] ?? '';
  return <span class={`badge ${tone}`}>{inWords(word)}</span>;
}

export function Figures({ figures }: { figures: [label: string, value: ComponentChildren][] }): VNode {
  return (
    <dl class="figures">
      {figures.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value || '–'}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A component whose code is fetched when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<(props: Props) => VNode>): (props: Props) => VNode {
  let known: ((props: Props) => VNode) | undefined;
  return function Lazy(props) {
    const loaded = useLoad(async () => (known ??= await load()), []);
    // A browser does not ask again for a module that failed, and a newer server has other files.
    const retry = (): void => location.reload();
    return <Await of={{ ...loaded, data: known, retry }}>{(Component) => <Component {...props} />}</Await>;
  };
}
