// Buttons and fields.

import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon, type IconName } from './Icon.tsx';

interface ButtonProps {
  /** Without it, the button submits its form. */
  onClick?: () => void;
  look?: 'primary' | 'danger' | 'quiet';
  icon?: IconName;
  /** The name of a button that has no text, or too little. */
  label?: string;
  hint?: string;
  /** It can still be focused, so that a keyboard does not lose its place when work begins. */
  disabled?: boolean;
  children?: ComponentChildren;
}

export function Button({ onClick, look, icon, label, hint, disabled, children }: ButtonProps): VNode {
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={`button ${look ?? ''} ${children ? '' : 'square'}`}
      aria-label={label}
      aria-disabled={disabled}
      title={hint ?? label}
      onClick={(event) => (disabled ? event.preventDefault() : onClick?.())}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface FieldProps<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
}

interface TextProps extends FieldProps<string> {
  type?: 'text' | 'password' | 'number';
  placeholder?: string;
  required?: boolean;
  autoComplete?: string;
  hint?: string;
}

export function TextField({ label, onChange, hint, type = 'text', autoComplete = 'off', ...rest }: TextProps): VNode {
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        <input
          {...rest}
          // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- Preact's types take no union.
          type={type as 'text'}
          min={type === 'number' ? 0 : undefined}
          autocomplete={autoComplete}
          spellcheck={false}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

export function Search({ label, value, onChange }: FieldProps<string>): VNode {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}

export function Check({ label, value, onChange }: FieldProps<boolean>): VNode {
  return (
    <label class="check">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />
      <span>{label}</span>
    </label>
  );
}

interface ChoiceProps<T> extends FieldProps<T> {
  /** Values, with or without their texts. */
  options: readonly (T | readonly [T, string])[];
}

const withText = <T extends string>(option: T | readonly [T, string]): readonly [T, string] =>
  typeof option === 'string' ? [option, option] : option;

export function Select<T extends string>({ label, value, onChange, options }: ChoiceProps<T>): VNode {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
      {options.map(withText).map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Segments<T extends string>({ label, value, onChange, options }: ChoiceProps<T>): VNode {
  return (
    <div class="segments" role="group" aria-label={label}>
      {options.map(withText).map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}

export function CopyButton({ text }: { text: string }): VNode {
  const [outcome, setOutcome] = useState<{ of: string; words: string }>();
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome({ of: text, words: 'Copied' });
    } catch {
      setOutcome({ of: text, words: 'Not allowed: select the text' });
    }
  };
  return (
    <Button icon="copy" onClick={() => void copy()}>
      {outcome?.of === text ? outcome.words : 'Copy'}
    </Button>
  );
}
