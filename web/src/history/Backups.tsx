import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { rest } from '../api/http.ts';
import { operate } from '../api/xmla.ts';
import type { ViewProps } from '../app/account.ts';
import { formatBytes, formatTime } from '../lib/format.ts';
import { announceChange, useLoad, useRevision } from '../lib/load.ts';
import { Button, Check, TextField } from '../ui/controls.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Await, Empty, Notice, Panel, Warnings } from '../ui/layout.tsx';
import { Table, type Column } from '../ui/Table.tsx';

interface Backup {
  file: string;
  bytes: number;
  modifiedTime: string;
}

interface CommandProps {
  send: (command: object, success: string) => Promise<void>;
  onClose: () => void;
}

function BackUp({ database, send, onClose }: CommandProps & { database: string }): VNode {
  const stamp = formatTime(Date.now()).slice(0, 16).replace(' ', '-').replace(':', '');
  const [file, setFile] = useState(`${database.replace(/[\\/]|^\./g, '_')}-${stamp}.abf`);
  const [password, setPassword] = useState('');
  const [repeated, setRepeated] = useState('');
  const [allowOverwrite, setAllowOverwrite] = useState(false);
  const run = async (): Promise<void> => {
    if (password && password !== repeated) throw new Error('The two passwords differ.');
    await send(
      { backup: { database, file, allowOverwrite, password: password || undefined } },
      `Backed up to '${file}'.`,
    );
  };
  return (
    <Dialog title={`Back up '${database}'`} onClose={onClose} action={{ label: 'Back up', run }}>
      <TextField label="File" value={file} onChange={setFile} required />
      <TextField
        label="Password"
        type="password"
        autoComplete="new-password"
        hint="Optional. It encrypts the backup, which then has the sources' passwords too."
        value={password}
        onChange={setPassword}
      />
      {password && (
        <TextField
          label="Once more"
          type="password"
          autoComplete="new-password"
          value={repeated}
          onChange={setRepeated}
        />
      )}
      <Check label="Replace a file of that name" value={allowOverwrite} onChange={setAllowOverwrite} />
    </Dialog>
  );
}

function Restore({ file, send, onClose }: CommandProps & { file: string }): VNode {
  const [database, setDatabase] = useState('');
  const [password, setPassword] = useState('');
  const [allowOverwrite, setAllowOverwrite] = useState(false);
  const [copiesMembers, setCopiesMembers] = useState(false);
  const restore = {
    file,
    database: database || undefined,
    password: password || undefined,
    allowOverwrite,
    security: copiesMembers ? 'copyAll' : 'skipMembership',
  };
  const action = { label: 'Restore', isDanger: allowOverwrite, run: () => send({ restore }, `Restored '${file}'.`) };
  return (
    <Dialog title={`Restore '${file}'`} onClose={onClose} action={action}>
      <TextField label="As the database" placeholder="The name in the backup" value={database} onChange={setDatabase} />
      <TextField
        label="Password"
        type="password"
        autoComplete="new-password"
        hint="If the backup is encrypted"
        value={password}
        onChange={setPassword}
      />
      <Check label="Restore the members of roles too" value={copiesMembers} onChange={setCopiesMembers} />
      <Check label="Replace a database of that name" value={allowOverwrite} onChange={setAllowOverwrite} />
    </Dialog>
  );
}

function Files({ onRestore }: { onRestore: (file: string) => void }): VNode {
  const backups = useLoad((signal) => rest<Backup[]>('GET', 'backups', undefined, signal), [useRevision()]);
  const restore = ({ file }: Backup): VNode => (
    <Button label={`Restore ${file}`} onClick={() => onRestore(file)}>
      Restore…
    </Button>
  );
  const columns: Column<Backup>[] = [
    { title: 'File', show: ({ file }) => file },
    { title: 'Written', show: ({ modifiedTime }) => formatTime(Date.parse(modifiedTime)) },
    { title: 'Size', show: ({ bytes }) => formatBytes(bytes), isNumber: true },
    { title: '', show: restore, isNumber: true },
  ];
  const none = <Empty title="No backups">Kept versions lie on the same disk as the data, so they are no backup.</Empty>;
  return (
    <Await of={backups}>
      {(rows) => (rows.length > 0 ? <Table label="Backups" columns={columns} rows={rows} /> : none)}
    </Await>
  );
}

export function Backups({ account, database }: ViewProps): VNode {
  const [isBackingUp, setBackingUp] = useState(false);
  const [restoring, setRestoring] = useState<string>();
  const [done, setDone] = useState<{ success: string; warnings: string[] }>();
  const send: CommandProps['send'] = async (command, success) => {
    setDone({ success, warnings: (await operate(command)).warnings });
    announceChange();
  };
  const backUp = database.name !== '' && (
    <Button icon="plus" onClick={() => setBackingUp(true)}>
      Back up…
    </Button>
  );
  return (
    <Panel title="Backups" note="Of all databases, in the data folder's backups/" actions={backUp}>
      {done && <Notice tone="good">{done.success}</Notice>}
      <Warnings texts={done?.warnings ?? []} />
      {account.serverAdministrator ? (
        <Files onRestore={setRestoring} />
      ) : (
        <Empty title="Only the server's administrators list and restore backups" />
      )}
      {isBackingUp && <BackUp database={database.name} send={send} onClose={() => setBackingUp(false)} />}
      {restoring !== undefined && <Restore file={restoring} send={send} onClose={() => setRestoring(undefined)} />}
    </Panel>
  );
}
