/** The values of each field that lists them, by event type and path, from the JSON Schema of the events. */
export function storedEnums(schema): Record<string, unknown[]> {
  const found = {};
  const visit = (node, path: string) => {
    if (node.$ref) return visit(schema.$defs[node.$ref.split('/').at(-1)], path);
    if (node.enum || 'const' in node) found[path] = [...(found[path] ?? []), ...(node.enum ?? [node.const])];
    for (const [key, field] of Object.entries(node.properties ?? {})) visit(field, `${path}.${key}`);
    for (const inner of [node.items ?? [], node.anyOf ?? [], node.oneOf ?? []].flat()) visit(inner, path);
  };
  for (const event of schema.anyOf) visit(event, event.properties.type.const);
  return found;
}
