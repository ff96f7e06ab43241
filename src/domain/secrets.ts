const IN_AN_ADDRESS = /(postgres(?:ql)?:\/\/[^\s:/@]*:)[^\s/]*(?=@)|([?&](?:ssl)?password=)[^\s&'"]+/gi;
/** As a shell, JSON or a program's dump of its environment prints it. */
const IN_A_VARIABLE = /(\bPGPASSWORD(?:=|['"]?: ?(?=['"])))(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\S+)/gi;

/** Workers inherit the store's address, and what they print goes into a ledger that others read. */
export function withoutPasswords(text: string): string {
  return text.replace(IN_AN_ADDRESS, '$1$2***').replace(IN_A_VARIABLE, '$1***');
}
