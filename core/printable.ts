/* Text from a server or a file can hold control characters, which would drive the terminal. */

export function printableLine(text: string): string {
  return text.replace(/[^\P{Cc}\t]/gu, '\uFFFD');
}

export function printable(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');
}
