import { constants } from 'node:fs';
import { posix } from 'node:path';
import { cutPoint, File, Folder } from './disk.js';
import type { Call } from './faults.js';
import type { Process } from './process.js';

/** As much of `node:fs` as the store uses, as one process sees it. */
export function fakeFs(process: Process) {
  const { machine } = process;
  const { disk, random } = machine;
  const opened = new Map<number, File | Folder>();
  const dropsAtOpen = new Map<number, number>();
  let lastFd = 2;

  const enter = (call: Call) => process.suffer(process.mishapAt(call), call);
  const needSpace = (call: Call) => {
    if (machine.nowMs < disk.fullUntilMs) throw process.systemError('ENOSPC', call);
  };
  const folderAt = (path: string, call: Call) => {
    const folder = disk.find(path);
    if (folder instanceof Folder) return folder;
    throw process.systemError('ENOENT', call);
  };
  const link = <Entry extends File | Folder>(path: string, entry: Entry, call: Call) => {
    folderAt(posix.dirname(path), call).entries.set(posix.basename(path), entry);
    return entry;
  };
  const unlink = (path: string, call: Call) =>
    folderAt(posix.dirname(path), call).entries.delete(posix.basename(path));
  const create = <Entry extends File | Folder>(path: string, entry: Entry) => {
    needSpace('create');
    return link(path, entry, 'create');
  };
  const makeFolders = (path: string) => {
    if (disk.find(path)) return;
    makeFolders(posix.dirname(path));
    create(path, new Folder());
  };
  const sync = (fd: number) => {
    const entry = opened.get(fd);
    const mishap = process.mishapAt('sync');
    if (mishap === 'dropped pages' && entry instanceof File) entry.dropUnsynced();
    process.suffer(mishap, 'sync');
    // Linux reports dropped pages to each descriptor that was open at the time.
    if (entry instanceof File && entry.drops !== dropsAtOpen.get(fd))
      throw process.systemError('EIO', 'sync');
    entry?.sync();
  };
  const remove = (path: string, { force = false } = {}) => {
    enter('remove');
    if (!disk.find(path)) {
      if (force) return;
      throw process.systemError('ENOENT', 'remove');
    }
    unlink(path, 'remove');
    const holder = Number(path.match(/\/held\/(\d+)\./)?.[1]);
    if (holder !== process.pid && machine.isAlive(holder))
      machine.note(process, 'lock broken wrongly', 'remove');
  };

  return {
    constants,
    fdatasyncSync: sync,
    fsyncSync: sync,
    rmSync: remove,
    unlinkSync: remove,

    openSync(path: string, flags: number | 'r') {
      enter('open');
      const mayCreate = flags !== 'r' && (flags & constants.O_CREAT) !== 0;
      const entry = disk.find(path) ?? (mayCreate && create(path, disk.newFile()));
      if (!entry) throw process.systemError('ENOENT', 'open');
      opened.set(++lastFd, entry);
      if (entry instanceof File) dropsAtOpen.set(lastFd, entry.drops);
      return lastFd;
    },

    closeSync(fd: number) {
      enter('close');
      opened.delete(fd);
    },

    fstatSync(fd: number) {
      enter('stat');
      const { ino, size, mtimeMs } = opened.get(fd) as File;
      return { ino, size, mtimeMs, isFile: () => opened.get(fd) instanceof File };
    },

    /** There are no links, so this is no way to the disk and no place for a fault. */
    lstatSync: () => ({ isSymbolicLink: () => false }),

    readSync(fd: number, into: Buffer, offset: number, length: number, position: number) {
      enter('read');
      return (opened.get(fd) as File).content.subarray(position, position + length).copy(into, offset);
    },

    writeSync(fd: number, bytes: Buffer) {
      const file = opened.get(fd) as File;
      const mishap = process.mishapAt('write');
      if (mishap === 'pause') process.suffer(mishap, 'write');
      needSpace('write');
      if (mishap === undefined || mishap === 'pause') {
        file.append(bytes, machine.nowMs);
        return bytes.length;
      }
      const cut = cutPoint(bytes, random);
      const written = mishap === 'slow write' ? bytes : bytes.subarray(0, cut);
      file.append(written, machine.nowMs);
      file.hiddenBytes = written.length - cut;
      process.suffer(mishap, 'write');
      file.hiddenBytes = 0;
      return written.length;
    },

    mkdirSync(path: string) {
      enter('create');
      makeFolders(path);
    },

    writeFileSync(path: string) {
      enter('create');
      create(path, disk.newFile());
    },

    readdirSync(path: string) {
      enter('list');
      return [...folderAt(path, 'list').entries.keys()];
    },

    renameSync(from: string, to: string) {
      enter('rename');
      const [source, target] = [folderAt(from, 'rename'), disk.find(to)];
      if (target instanceof Folder && target.entries.size > 0)
        throw process.systemError('ENOTEMPTY', 'rename');
      link(to, source, 'rename');
      unlink(from, 'rename');
    },
  };
}
