import type { VNode } from 'preact';
import { hasSession } from '../api/http.ts';
import { useLoad } from '../lib/load.ts';
import { useStore } from '../lib/store.ts';
import { Await } from '../ui/layout.tsx';
import { account, loadAccount } from './account.ts';
import { Login } from './Login.tsx';
import { Shell } from './Shell.tsx';

function Resume(): VNode {
  return (
    <main class="entrance">
      <Await of={useLoad(loadAccount, [])}>{() => null}</Await>
    </main>
  );
}

export function App(): VNode {
  const current = useStore(account);
  if (current) return <Shell account={current} />;
  return hasSession() ? <Resume /> : <Login />;
}
