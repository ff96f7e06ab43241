export function step(text: string): void {
  console.log(`\n── ${text}\n`);
}
