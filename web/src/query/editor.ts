// CodeMirror, set up for one language.

import { acceptCompletion, autocompletion, type Completion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, insertNewlineAndIndent } from '@codemirror/commands';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { Prec } from '@codemirror/state';
import { drawSelection, EditorView, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { completionOf } from './completion.ts';
import { syntaxOf, type Language } from './languages.ts';

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--code-keyword)' },
  { tag: tags.typeName, color: 'var(--code-function)' },
  { tag: tags.propertyName, color: 'var(--code-name)' },
  { tag: [tags.string, tags.number], color: 'var(--code-value)' },
  { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
]);

const look = EditorView.theme({
  '&': { height: '100%', fontSize: '13px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.6' },
  '.cm-content': { padding: '10px 0' },
  '.cm-cursor': { borderLeftColor: 'var(--text)' },
  '.cm-placeholder': { color: 'var(--muted)' },
  '.cm-gutters': { background: 'var(--panel)', color: 'var(--muted)', border: 'none' },
  '.cm-selectionBackground': { background: 'var(--accent-soft) !important' },
  '.cm-tooltip': {
    background: 'var(--panel)',
    border: '1px solid var(--border)',
    borderRadius: '6px',
    boxShadow: 'var(--shadow)',
  },
  '.cm-tooltip-autocomplete > ul': { fontFamily: 'var(--mono) !important', padding: '4px !important' },
  '.cm-tooltip-autocomplete > ul > li': { padding: '3px 8px !important', borderRadius: '4px' },
  '.cm-tooltip-autocomplete > ul > li[aria-selected]': { background: 'var(--accent-soft)', color: 'var(--text)' },
  '.cm-completionDetail': { color: 'var(--muted)', fontStyle: 'normal', marginLeft: '12px' },
  // CodeMirror's own marks are inline images, which the page forbids.
  '.cm-lintRange-error': {
    backgroundImage: 'none',
    textDecoration: 'underline wavy var(--bad)',
    textUnderlineOffset: '3px',
  },
  '.cm-lint-marker-error': { content: 'normal', background: 'var(--bad)', borderRadius: '50%', scale: '0.6' },
  '.cm-panels': { background: 'var(--sunken)', color: 'var(--text)' },
  '.cm-button, .cm-textfield': {
    background: 'var(--panel) !important',
    color: 'var(--text)',
    border: '1px solid var(--border)',
  },
});

/** Left to itself, Chromium would keep the colour of text that is typed over in an inline style. */
const typingOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== 'insertText' || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
    return true;
  },
});

interface EditorOptions {
  language: Language;
  text: string;
  example: string;
  vocabulary: () => Completion[];
  onChange: (text: string) => void;
  onRun: () => void;
}

export class Editor {
  readonly #view: EditorView;

  constructor(holder: HTMLElement, { language, text, example, vocabulary, onChange, onRun }: EditorOptions) {
    // In a shadow root CodeMirror adopts its styles. Elsewhere it would write them inline, which the page forbids.
    const root = holder.attachShadow({ mode: 'open' });
    const run = (): boolean => {
      onRun();
      return true;
    };
    const extensions = [
      lineNumbers(),
      lintGutter(),
      history(),
      drawSelection(),
      bracketMatching(),
      placeholder(example),
      syntaxOf(language),
      syntaxHighlighting(colours),
      look,
      typingOver,
      // Only Tab takes a completion, so that Enter after a whole word begins a line. Otherwise Tab leaves the editor.
      Prec.highest(
        keymap.of([
          { key: 'Mod-Enter', run },
          { key: 'Tab', run: acceptCompletion },
          { key: 'Enter', run: insertNewlineAndIndent },
        ]),
      ),
      autocompletion({ override: [completionOf(language, vocabulary)], icons: false, interactionDelay: 0 }),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ 'aria-label': `${language} editor` }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onChange(state.doc.toString());
      }),
    ];
    this.#view = new EditorView({ root, parent: root, doc: text, extensions });
  }

  /** The selection, or else all; and what marks the place of an error in that, if the text is still the same. */
  take(): { text: string; markError: (message: string) => void } {
    const view = this.#view;
    const { doc, selection } = view.state;
    const { from, to } = selection.main.empty ? { from: 0, to: doc.length } : selection.main;
    view.dispatch(setDiagnostics(view.state, []));
    const markError = (message: string): void => {
      const [, line, column = '1'] = /\bline (\d+)(?:, column (\d+))?/i.exec(message) ?? [];
      const sent = doc.slice(from, to);
      if (!line || view.state.doc !== doc || Number(line) > sent.lines) return;
      const bounds = sent.line(Math.max(Number(line), 1));
      const start = Math.min(bounds.from + Number(column) - 1, bounds.to);
      const length =
        /^(?:(?:&?\[[^\]]*\]\.?)+|'[^']*'|"[^"]*"|\w+|.?)/.exec(sent.sliceString(start, bounds.to))?.[0].length ?? 0;
      const diagnostic = { from: from + start, to: from + start + length, severity: 'error' as const, message };
      view.dispatch(setDiagnostics(view.state, [diagnostic]), { effects: EditorView.scrollIntoView(diagnostic.from) });
    };
    return { text: doc.sliceString(from, to), markError };
  }

  destroy(): void {
    this.#view.destroy();
  }
}
