import { render } from 'preact';
import { App } from './app/App.tsx';
import './styles/base.css';
import './styles/controls.css';
import './styles/layout.css';
import './styles/tables.css';

render(<App />, document.getElementById('root') ?? document.body);
