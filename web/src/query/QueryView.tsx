import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ViewProps } from '../app/account.ts';
import { go, route } from '../app/route.ts';
import { useLoad } from '../lib/load.ts';
import { useStore } from '../lib/store.ts';
import { Button, Segments } from '../ui/controls.tsx';
import { Empty, Panel, Warnings } from '../ui/layout.tsx';
import { loadVocabulary } from './completion.ts';
import { draftOf, keepDraft } from './drafts.ts';
import { Editor } from './editor.ts';
import { isCommandLanguage, languages, type Language } from './languages.ts';
import { Result } from './Result.tsx';
import { executionOf, runText } from './run.ts';

const examples: Record<Language, string> = {
  MDX: 'SELECT [Measures].Members ON COLUMNS FROM [Cube], or a query of $System',
  DAX: "EVALUATE 'Table'",
  DMX: 'SELECT * FROM [Model].CONTENT',
  XMLA: 'A command, a Discover or a whole envelope. Ctrl+Space offers templates.',
  TMSL: 'A TMSL command or an operation. Ctrl+Space offers templates.',
};

interface WriterProps extends ViewProps {
  language: Language;
}

function Writer({ account, database, language }: WriterProps): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const editor = useRef<Editor>(null);
  const execution = useStore(executionOf(database.name));
  const vocabulary = useLoad((signal) => loadVocabulary(language, database, signal), [language]);
  const latest = useRef(vocabulary);
  latest.current = vocabulary;

  const run = (isPlan: boolean): void => {
    const taken = editor.current?.take();
    const last = executionOf(database.name).value;
    if (!taken?.text.trim() || (last && !last.answer)) return;
    void runText(database.name, taken.text, isPlan).then((error) => taken.markError(error ?? ''));
  };
  useLayoutEffect(() => {
    if (!holder.current) return;
    const place = { user: account.user, database: database.name, language };
    const made = (editor.current = new Editor(holder.current, {
      language,
      text: draftOf(place),
      example: examples[language],
      vocabulary: () => latest.current.data ?? [],
      onChange: (text) => keepDraft(place, text),
      onRun: () => run(false),
    }));
    return () => made.destroy();
  }, [language]);

  const isRunning = execution !== undefined && !execution.answer;
  const actions = (
    <>
      <Segments
        label="Language"
        value={language}
        options={languages}
        onChange={(next) => go('query', database.name, next)}
      />
      {isCommandLanguage(language) && (
        <Button disabled={isRunning} onClick={() => run(true)}>
          Plan
        </Button>
      )}
      <Button look="primary" icon="play" disabled={isRunning} onClick={() => run(false)}>
        Run
      </Button>
    </>
  );
  return (
    <Panel
      title="Query"
      note="Ctrl+Enter runs the selection, or all. Tab takes a completion."
      actions={actions}
      class="writer"
    >
      <div key={language} ref={holder} class="editor" />
      <Warnings texts={vocabulary.error === undefined ? [] : [`There is no completion. ${vocabulary.error}`]} />
    </Panel>
  );
}

export function QueryView(props: ViewProps): VNode {
  const chosen = useStore(route)[2];
  const execution = useStore(executionOf(props.database.name));
  const language = languages.find((one) => one === chosen) ?? (props.database.tabular ? 'DAX' : 'MDX');
  return (
    <>
      <Writer {...props} language={language} />
      {execution ? (
        <Result key={execution.startedAt} execution={execution} />
      ) : (
        <Panel title="Result" class="fill">
          <Empty title="Nothing has run yet" />
        </Panel>
      )}
    </>
  );
}
