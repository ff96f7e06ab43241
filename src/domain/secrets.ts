const PASSWORDS =
  /(postgres(?:ql)?:\/\/[^\s:/@]*:)[^\s/]*(?=@)|(\bPGPASSWORD=|[?&](?:ssl)?password=)[^\s&'"]+/gi;

/** Workers inherit the store's address, and what they print goes into a ledger that others read. */
export function withoutPasswords(text: string): string {
  return text.replace(PASSWORDS, '$1$2***');
}
