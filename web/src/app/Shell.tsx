import type { VNode } from 'preact';
import { useEffect, useErrorBoundary, useRef } from 'preact/hooks';
import { discover } from '../api/xmla.ts';
import { announceChange, messageOf, useLoad, useRevision, useTask, type Loaded } from '../lib/load.ts';
import { useStore } from '../lib/store.ts';
import logo from '../logo.svg';
import { Damaged } from '../state/Databases.tsx';
import { Button, Select } from '../ui/controls.tsx';
import { Icon } from '../ui/Icon.tsx';
import { Empty, Failure } from '../ui/layout.tsx';
import { switchTheme } from '../ui/theme.ts';
import { loadAccount, logOut, type Account, type Database, type ViewProps } from './account.ts';
import { go, linkTo, route } from './route.ts';
import { views, type View } from './views.ts';

/** Notices what others commit to the database, and changes to the user's rights. */
function useWatch(database: string): Loaded<unknown> {
  const known = useRef(new Map<string, string | undefined>());
  const revision = useRevision();
  const look = async (signal: AbortSignal): Promise<void> => {
    const catalogs = await discover('DBSCHEMA_CATALOGS', {}, signal);
    const version = catalogs.find((row) => row.CATALOG_NAME === database)?.VERSION;
    await loadAccount(signal);
    // What the console has changed itself, it has announced already.
    const key = `${revision} ${database}`;
    const hasChanged = known.current.has(key) && known.current.get(key) !== version;
    known.current = new Map([[key, version]]);
    if (hasChanged) announceChange();
  };
  return useLoad(look, [database, revision], () => 5000);
}

function Content({ view, ...props }: ViewProps & { view: View }): VNode {
  const [fault, reset] = useErrorBoundary() as [unknown, () => void];
  if (fault) return <Failure of={{ error: `The console failed: ${messageOf(fault)}`, retry: reset }} />;
  if (props.database.name !== '' || view.needsNoDatabase) return <view.Component {...props} />;
  return (
    <>
      {props.account.serverAdministrator && <Damaged />}
      <Empty title="There is no database yet">
        Deploy a model with <code>cubekiln deploy</code>, or restore a backup under History.
      </Empty>
    </>
  );
}

export function Shell({ account }: { account: Account }): VNode {
  const [viewName, databaseName] = useStore(route);
  const main = useRef<HTMLElement>(null);
  const [leaving, leave] = useTask();
  const none: Database = {
    name: '',
    tabular: false,
    rights: account.serverAdministrator ? ['read', 'processPart', 'process', 'administer'] : [],
  };
  const named = account.databases.find((one) => one.name === databaseName);
  // A link to a database that is gone must not lead to work on another.
  const isMissing = Boolean(databaseName) && !named;
  const database = named ?? account.databases[0] ?? none;
  const hasAny = database !== none || account.serverAdministrator;
  const allowed = hasAny ? views.filter((one) => one.isAllowed({ account, database })) : [];
  const view = allowed.find((one) => one.name === viewName) ?? allowed[0];
  const watch = useWatch(database.name);
  useEffect(() => {
    document.title = [view?.title, database.name, 'Cubekiln'].filter(Boolean).join(' · ');
  }, [view, database]);

  return (
    <div class="shell">
      <button class="skip button" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <header class="top">
        <span class="brand">
          <img src={logo} alt="" />
          Cubekiln
        </span>
        {database !== none && (
          <Select
            label="Database"
            value={isMissing ? '' : database.name}
            options={account.databases.map((one) => one.name)}
            onChange={(name) => go(view?.name ?? '', name)}
          />
        )}
        <nav aria-label="Views">
          {allowed.map((one) => (
            <a key={one.name} href={linkTo(one.name, database.name)} aria-current={one === view ? 'page' : undefined}>
              <Icon name={one.name} />
              {one.title}
            </a>
          ))}
        </nav>
        {watch.error !== undefined && (
          <span class="badge warn" role="status" title={watch.error}>
            No connection: this may be out of date
          </span>
        )}
        <span class="note user">{account.user}</span>
        <Button look="quiet" icon="theme" label="Switch between light and dark" onClick={switchTheme} />
        <Button look="quiet" icon="logout" label="Log out" onClick={() => leave(logOut)} />
      </header>
      <main ref={main} tabIndex={-1}>
        <h1 class="unseen">{view?.title ?? 'Cubekiln'}</h1>
        <Failure of={leaving} />

        {isMissing ? (
          <Empty title={`There is no database '${databaseName ?? ''}'`}>
            <a href={linkTo(viewName ?? '')}>Show another</a>
          </Empty>
        ) : view ? (
          <Content key={`${view.name}/${database.name}`} view={view} account={account} database={database} />
        ) : (
          <Empty title="You have no role in any database">An administrator can add you to one.</Empty>
        )}
      </main>
    </div>
  );
}
