import { existsSync, readFileSync } from 'node:fs';
import { parse } from 'shell-quote';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.js';

const SOURCE = readFileSync('plugin/skills/delegate/SKILL.md', 'utf8');
const SKILL = '.claude/skills/delegate/SKILL.md';
const [INSTALL, UNINSTALL] = ['install', 'uninstall'].map((edit) => ['hook', edit, '--client', 'claude']);

test('it is offered, installed when asked for, renewed, and removed with the hooks', () => {
  const box = sandbox();
  expect(box.run(INSTALL).stdout).toContain('again with --skill');
  expect(box.run([...INSTALL, '--skill', '--dry-run']).stdout).toContain('The skill would be in');
  expect(existsSync(box.path(SKILL))).toBe(false);

  expect(box.json([...INSTALL, '--skill']).skill).toEqual({ path: box.path(SKILL), state: 'installed' });
  box.write(SKILL, box.read(SKILL).replace('Hand out', 'Words of an earlier release'));
  box.run(INSTALL);
  expect(box.read(SKILL).startsWith(SOURCE)).toBe(true);

  box.run(UNINSTALL);
  expect(existsSync(box.path('.claude'))).toBe(false);
});

test("a skill of the user's own is left alone", () => {
  const box = sandbox();
  box.write(SKILL, 'mine');
  expect(box.run([...INSTALL, '--skill']).stdout).toContain("is not watcher's");
  box.run(UNINSTALL);
  expect(box.read(SKILL)).toBe('mine');
});

test('each command and flag that it teaches exists', () => {
  const box = sandbox();
  const lines = SOURCE.replaceAll('\\\n', '').match(/^watcher .*/gm);
  expect(lines.length).toBeGreaterThan(5);
  for (const [, command, ...words] of lines.map((line) => parse(line.split(' -- ')[0]))) {
    const help = box.run([command, '--help']).stdout;
    expect(help).toContain(`Usage: watcher ${command}`);
    for (const flag of words.filter((word) => word.startsWith('--'))) expect(help).toContain(`${flag} `);
  }
});
