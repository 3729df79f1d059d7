import type { VNode } from 'preact';
import { may, type ViewProps } from '../app/account.ts';
import { linkTo, route } from '../app/route.ts';
import { useStore } from '../lib/store.ts';
import { Backups } from './Backups.tsx';
import { Runs } from './Runs.tsx';
import { Schedules } from './Schedules.tsx';
import { Verify } from './Verify.tsx';
import { Versions } from './Versions.tsx';

const tabs = [
  { name: 'runs', title: 'Runs', right: 'administer', Component: Runs },
  { name: 'verify', title: 'Verify', right: 'administer', Component: Verify },
  { name: 'versions', title: 'Versions', right: 'administer', Component: Versions },
  { name: 'schedules', title: 'Schedules', right: 'process', Component: Schedules },
  { name: 'backups', title: 'Backups', right: 'administer', Component: Backups },
] as const;

export function HistoryView(props: ViewProps): VNode {
  const { database } = props;
  const chosen = useStore(route)[2];
  const allowed = tabs.filter((tab) => may(database, tab.right) && (database.name !== '' || tab.name === 'backups'));
  const tab = allowed.find((one) => one.name === chosen) ?? allowed[0];
  return (
    <>
      <nav class="tabs" aria-label="History">
        {allowed.map((one) => (
          <a
            key={one.name}
            href={linkTo('history', database.name, one.name)}
            aria-current={one === tab ? 'page' : undefined}
          >
            {one.title}
          </a>
        ))}
      </nav>
      {tab && <tab.Component {...props} />}
    </>
  );
}
