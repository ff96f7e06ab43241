/** Host names ignore letter case. */
export function hostKey(host: string): string {
  return host.toLowerCase();
}

export function isSameHost(one: string, other: string): boolean {
  return hostKey(one) === hostKey(other);
}
