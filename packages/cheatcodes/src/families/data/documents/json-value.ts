/** A number as it was written, since a double would round it. */
export class JsonNumber {
  readonly text: string

  constructor(text: string) {
    this.text = text
  }
}

/** A Map, because a plain object moves keys such as `"10"` to the front. */
export type JsonObject = Map<string, JsonValue>

/** A JSON document, or a TOML document converted to one. */
export type JsonValue = null | boolean | string | JsonNumber | JsonValue[] | JsonObject

/** JSON with no white space. */
export function formatJson(value: JsonValue): string {
  if (value instanceof JsonNumber) return value.text
  if (Array.isArray(value)) return `[${value.map(formatJson).join(',')}]`
  if (!(value instanceof Map)) return JSON.stringify(value)
  const members = Array.from(value, ([key, item]) => `${JSON.stringify(key)}:${formatJson(item)}`)
  return `{${members.join(',')}}`
}

/** JSON indented by two spaces, with no final newline. */
export function formatPrettyJson(value: JsonValue, indent = ''): string {
  const inner = `${indent}  `
  const block = (open: string, lines: string[], close: string): string =>
    `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}`
  if (Array.isArray(value) && value.length > 0) {
    const lines = value.map((item) => formatPrettyJson(item, inner))
    return block('[', lines, ']')
  }
  if (value instanceof Map && value.size > 0) {
    const lines = Array.from(
      value,
      ([key, item]) => `${JSON.stringify(key)}: ${formatPrettyJson(item, inner)}`,
    )
    return block('{', lines, '}')
  }
  return formatJson(value)
}
