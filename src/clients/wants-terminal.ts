import { basename } from 'node:path';
import { CLIENTS } from './clients.js';

/** The words by which one client or another is told to do without its interface. */
const HEADLESS = /^(-p|-o|--print|--prompt|--output-format|--mode|--version|--help|exec|review|run)(=|$)/;

/** Whether the command starts an agent client as one does to talk with it. */
export function wantsTerminal([program = '', ...args]: readonly string[]): boolean {
  return Object.hasOwn(CLIENTS, basename(program)) && !args.some((arg) => HEADLESS.test(arg));
}
