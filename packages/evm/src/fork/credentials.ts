import { unescape as unescapeQuery } from 'node:querystring'

const KEY_PARAMETER = /key|token|secret|pass|auth/i

/** The parts of a URL that are secret by their place, however short: its login, and a key in its query. */
export function credentialsOf(text: string): string[] {
  if (!URL.canParse(text)) return []
  const { username, password, searchParams } = new URL(text)
  const login = password || username
  const keys = [...searchParams].flatMap(([name, value]) => (KEY_PARAMETER.test(name) ? value : []))
  return [...new Set([login, unescapeQuery(login), ...keys])].filter(Boolean)
}
