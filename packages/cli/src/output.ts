let reserved: ((text: string) => void) | undefined

/** Writes results to standard output. */
export function print(lines: readonly string[]): void {
  const text = `${lines.join('\n')}\n`
  if (reserved) reserved(text)
  else process.stdout.write(text)
}

/** For JSON and XML: whatever a user's cheatcodes print goes to standard error from now on. */
export function reserveStandardOutput(): void {
  const { stdout, stderr } = process
  reserved ??= stdout.write.bind(stdout)
  stdout.write = stderr.write.bind(stderr)
}

/** For --quiet: the exit code is the only result. Errors still go to standard error. */
export function silenceOutput(): void {
  reserved = () => {}
}

/** JSON.stringify lets through control characters that some terminals obey. */
export function printJson(value: unknown): void {
  const toEscape = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  print([JSON.stringify(value).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, toEscape)])
}

/** Resolves once all that was written has left the process. */
export async function flush(): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) {
    const { write } = Object.getPrototypeOf(stream) as NodeJS.WriteStream
    const error = await new Promise((resolve) => write.call(stream, '', 'utf8', resolve))
    if (error) process.exitCode ||= 1
  }
}
