import { writeFileSync } from 'node:fs';
import { hostKey } from '../../domain/input/names.js';
import type { Sharing } from '../../store/store.js';
import { orUndefined } from '../../system/debug.js';
import { prepareWorkspace } from '../../system/workspace/prepare-workspace.js';
import type { Context } from '../context.js';
import { ownSettings, settingsWarnings } from './shared-settings.js';

const ANNOUNCE_MS = 5000;

/** With a shared store, `watch` tells other hosts that this one is alive, and wakes its sessions for their news. */
export class HostHeartbeat {
  readonly #context: Context;
  readonly #sharing: Sharing;
  #nextMs = 0;
  #warnings: string[] = [];

  constructor(context: Context, sharing: Sharing) {
    this.#context = context;
    this.#sharing = sharing;
    // Another host may do all the recording, and the workers here still need the events folder.
    prepareWorkspace(context.workspace);
    context.env.host.rememberName();
  }

  /** Call it after each look, so that a watcher that is stuck goes silent. */
  async announce(): Promise<void> {
    if (performance.now() < this.#nextMs) return;
    const { workspace, env } = this.#context;
    const names = [env.host.name(), ...env.host.formerNames()];
    for (const name of names) await this.#sharing.announce(hostKey(name));
    await this.#sharing.publishSettings(hostKey(env.host.name()), ownSettings(this.#context));
    this.#warnings = await settingsWarnings(this.#context);
    this.#nextMs = performance.now() + Math.min(ANNOUNCE_MS, workspace.config.host_silent_after / 3);
  }

  /** As of the last announcement. */
  warnings(): string[] {
    return this.#warnings;
  }

  /** Touches the file that agent clients watch, since news from another host changes no other file here. */
  ringSessions(): void {
    // If this fails, a session hears at its next prompt.
    orUndefined(() => writeFileSync(this.#context.workspace.newsPath, this.#context.env.now()));
  }
}
