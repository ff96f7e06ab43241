import { type JSX, render } from 'preact';
import { FrontPage } from './front-page.js';
import { taskIdIn, useAddress } from './navigation.js';
import { TaskPage } from './task/task-page.js';

function App(): JSX.Element {
  const address = useAddress();
  const id = taskIdIn(address);
  return id === undefined ? <FrontPage address={address} /> : <TaskPage key={id} id={id} />;
}

document.body.replaceChildren();
render(<App />, document.body);
