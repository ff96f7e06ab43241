import {
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  type Node,
  parseTree,
  stripComments,
} from 'jsonc-parser';

// Edits of JSON with comments that undo each other to the byte. jsonc-parser's own `modify` reformats the
// neighbours of what it adds, and takes comments along with what it removes.

/**
 * A space left after the bracket of a container that was empty before we added to it. On removal such a container
 * stays, while one that we created goes with its last member.
 */
const WAS_EMPTY = ' ';

/** Appends to the list at `path`, and creates what is missing on the way to it. */
export function appendTo(text: string, path: readonly string[], item: unknown): string {
  const depth = path.findIndex((_, index) => !nodeAt(text, path.slice(0, index + 1)));
  const nested = (keys: readonly string[]): unknown =>
    keys.reduceRight<unknown>((value, key) => ({ [key]: value }), [item]);
  const container = nodeAt(text, depth === -1 ? path : path.slice(0, depth));
  if (!container)
    return `${text}${/[^\n]$/.test(text) ? '\n' : ''}${JSON.stringify(nested(path), null, 2)}\n`;

  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const step = text.match(/^[ \t]+(?=")/m)?.[0] ?? '  ';
  const outer = eol + indentAt(text, container.offset);
  const key = depth === -1 ? '' : `${JSON.stringify(path[depth])}: `;
  const value = JSON.stringify(depth === -1 ? item : nested(path.slice(depth + 1)), null, step);
  const member = outer + step + key + value.replaceAll('\n', outer + step);

  const close = endOf(container) - 1;
  const last = container.children?.at(-1);
  if (!last) return splice(text, close, close, WAS_EMPTY + member + outer);
  const afterComments = text.slice(0, close).trimEnd().length;
  return splice(splice(text, afterComments, afterComments, member), endOf(last), endOf(last), ',');
}

/** Removes a value, and each container that `appendTo` created for it. Of a file it created, nothing is left. */
export function removeAt(text: string, path: JSONPath): string {
  const value = nodeAt(text, path);
  if (!value) return text;
  const member = value.parent?.type === 'property' ? value.parent : value;
  const container = member.parent;
  if (!container) return text.slice(0, member.offset) + text.slice(endOf(member)).replace(/^\r?\n/, '');

  const siblings = container.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  if (member !== siblings.at(-1)) {
    const comma = nextTokenAfter(text, member);
    return (
      text.slice(0, member.offset) + text.slice(endOf(member), comma) + text.slice(comma + 1).trimStart()
    );
  }
  if (previous) return removeLast(text, member, previous);
  return removeOnly(text, member, container) ?? removeAt(text, path.slice(0, -1));
}

function removeLast(text: string, member: Node, previous: Node): string {
  const comma = nextTokenAfter(text, previous);
  const lead = text.slice(comma + 1, member.offset).trimEnd();
  // A line comment before the member keeps its line break, unless one follows anyway.
  const needsBreak =
    stripComments(`${lead}!`, ' ').at(-1) !== '!' && !/^[ \t]*\r?\n/.test(text.slice(endOf(member)));
  return splice(text, comma, endOf(member), needsBreak ? text.slice(comma + 1, member.offset) : lead);
}

/** Undefined if the container is ours, and must go too. */
function removeOnly(text: string, member: Node, container: Node): string | undefined {
  const [start, end] = [container.offset + 1, endOf(container) - 1];
  const before = text.slice(start, member.offset);
  const after = text.slice(endOf(member), end);
  const original = before.replace(new RegExp(`${WAS_EMPTY}\\r?\\n[ \\t]*$`), '');
  if (original === before && `${before}${after}`.trim() === '') return undefined;
  return splice(text, start, end, original + (after.trim() === '' ? '' : after));
}

export function replaceAt(text: string, path: JSONPath, value: string): string {
  const node = nodeAt(text, path);
  return node ? splice(text, node.offset, endOf(node), JSON.stringify(value)) : text;
}

function nodeAt(text: string, path: Readonly<JSONPath>): Node | undefined {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, [...path]);
}

function nextTokenAfter(text: string, node: Node): number {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return scanner.getTokenOffset();
}

function indentAt(text: string, offset: number): string {
  return text.slice(text.lastIndexOf('\n', offset) + 1).match(/^[ \t]*/)?.[0] ?? '';
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, from: number, to: number, insert: string): string {
  return text.slice(0, from) + insert + text.slice(to);
}
