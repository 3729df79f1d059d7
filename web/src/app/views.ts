import type { VNode } from 'preact';
import { StateView } from '../state/StateView.tsx';
import type { IconName } from '../ui/Icon.tsx';
import { lazy } from '../ui/layout.tsx';
import { may, type ViewProps } from './account.ts';

export interface View {
  name: IconName;
  title: string;
  isAllowed: (props: ViewProps) => boolean;
  Component: (props: ViewProps) => VNode;
  /** It is of use on a server that has no database yet. */
  needsNoDatabase?: boolean;
}

/** Only the first is part of the page's first download. */
export const views: View[] = [
  { name: 'state', title: 'State', isAllowed: ({ database }) => may(database, 'processPart'), Component: StateView },
  {
    name: 'process',
    title: 'Process',
    isAllowed: ({ database }) => may(database, 'processPart'),
    Component: lazy(async () => (await import('../process/ProcessView.tsx')).ProcessView),
  },
  {
    name: 'history',
    title: 'History',
    isAllowed: ({ database }) => may(database, 'process'),
    Component: lazy(async () => (await import('../history/HistoryView.tsx')).HistoryView),
    needsNoDatabase: true,
  },
  {
    name: 'pivot',
    title: 'Pivot',
    isAllowed: ({ database }) => may(database, 'read'),
    Component: lazy(async () => (await import('../pivot/PivotView.tsx')).PivotView),
  },
  {
    name: 'query',
    title: 'Query',
    isAllowed: () => true,
    Component: lazy(async () => (await import('../query/QueryView.tsx')).QueryView),
    needsNoDatabase: true,
  },
  {
    name: 'profiler',
    title: 'Profiler',
    isAllowed: ({ account }) => account.serverAdministrator,
    Component: lazy(async () => (await import('../profiler/ProfilerView.tsx')).ProfilerView),
    needsNoDatabase: true,
  },
];
