import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { wasLoggedOut } from '../api/http.ts';
import { useTask } from '../lib/load.ts';
import logo from '../logo.svg';
import { Button, TextField } from '../ui/controls.tsx';
import { Failure, Notice } from '../ui/layout.tsx';
import { logIn } from './account.ts';

export function Login(): VNode {
  const form = useRef<HTMLFormElement>(null);
  const [user, setUser] = useState('');
  const [password, setPassword] = useState('');
  const [task, start] = useTask();
  useLayoutEffect(() => form.current?.querySelector('input')?.focus(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    start(() => logIn(user, password));
  };
  return (
    <main class="entrance">
      <form ref={form} class="panel" onSubmit={submit}>
        <h1 class="brand">
          <img src={logo} alt="" />
          Cubekiln
        </h1>
        {wasLoggedOut() && !task.error && <Notice tone="warn">Your session has ended. Log in again.</Notice>}
        <TextField label="User" value={user} onChange={setUser} autoComplete="username" required />
        <TextField
          label="Password"
          type="password"
          value={password}
          onChange={setPassword}
          autoComplete="current-password"
          required
        />
        <Failure of={task} />
        <Button look="primary" disabled={task.cancel !== undefined}>
          {task.cancel ? 'Logging in…' : 'Log in'}
        </Button>
      </form>
      <p class="note">
        When the server starts, it prints where the password of admin is. <a href="licenses.txt">Licences</a>
      </p>
    </main>
  );
}
