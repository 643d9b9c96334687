// What counts as a secret, and the ways in which one can be written in a report.

import { Buffer } from 'node:buffer'
import { credentialsOf } from '#evm'

/** A text to look for, and what is shown in its place. */
export type Spelling = [text: string, label: string]

export const KEY = '<pk>'
export const RPC_URL = '<rpc url>'
export const SECRET = '<secret>'
export const VARIABLE = '<env var value>'

/** Shorter texts turn up by chance. */
export const SHORTEST = 8
export const SHORTEST_PASSWORD = 4
/** What fits a word with its length. Longer texts that have no spelling are round numbers. */
const LONGEST_SHORT = 31
const SECRET_NAME =
  /PRIVATE|SECRET|MNEMONIC|PASSW|API_?KEY|(KEY|TOKEN|PHRASE|AUTH|JWT|_PWD|(^|_)(PK|PASS|PIN))S?_?\d*$/i
/** Stricter, since `PRIVATE_SALE_CAP=1000` is no secret. */
const PASSWORD_NAME =
  /(SECRET|PASSW(OR)?D|KEY|TOKEN|PHRASE|AUTH|JWT|_PWD|(^|_)(PK|PASS|PIN))S?_?\d*$/i
/** Any other token is taken for an ERC-20. */
const ACCESS_TOKEN_NAME =
  /(API|AUTH|ACCESS|BEARER|BOT|SECRET|SESSION)_?TOKEN|TOKEN.*(SECRET|PASS|KEY)/i
const AMOUNTS_OR_SYMBOLS = /^((\d+|[a-z]{0,3}[A-Z]{2,6}\d?)(, ?|$))+$/
const SWITCH = /^(true|false|yes|no|on|off|(0x)?0*[01]?)$/i
const ENDPOINT_NAME = /RPC|ENDPOINT/i
const URL_NAME = /URL|RPC|ENDPOINT/i
const KEY_OR_MNEMONIC = /^\s*((0x)?[\da-f]{64}\b|([a-z]{3,8}\s+){11,23}[a-z]{3,8}\s*$)/i
const ADDRESSES = /^(\W*0x[\da-f]{40}\b)+\W*$/i

/** As it is, as the hex of calldata, and cut into words as in storage. */
function withItsBytes(text: string): string[] {
  const hex = Buffer.from(text).toString('hex')
  // A short last word is known by the zeros that fill it.
  const words = (hex.match(/.{6,64}/g) ?? []).map((it) =>
    it.length < 16 ? it.padEnd(64, '0') : it,
  )
  return text.length < SHORTEST ? [] : [text, hex, ...words]
}

/** Small keys, and round ones such as a curve's order, are ordinary numbers everywhere else. */
function ofNumber(value: bigint): string[] {
  const hex = value.toString(16)
  if (hex.length < 32 || /0{12}|f{12}/.test(hex)) return []
  return [hex, String(value)].flatMap(withItsBytes)
}

function ofText(text: string): string[] {
  if (/^(0x[\da-f]+|\d{32,})$/i.test(text) && ofNumber(BigInt(text)).length === 0) return []
  const forms = withItsBytes(text)
  if (/^\d+$/.test(text)) return [...forms, ...ofNumber(BigInt(text))]
  const digits = /^(?:0x)?([\da-f]+)$/i.exec(text)?.[1]
  return digits ? [...forms, ...ofNumber(BigInt(`0x${digits}`))] : forms
}

/** What can travel alone: the items of a list, or the key and password in a URL. */
function partsOf(text: string): string[] {
  const parts = text.replace(/\/\/[^/@?]*([/?]|$)/, '').match(/[\w-]{12,}/g) ?? []
  return parts.filter((part) => /[\dA-Z]/.test(part) && !ADDRESSES.test(part))
}

/** A short password counts only as a whole word. A variable's plain word or number is mostly a switch. */
function ofShortText(text: string, label: string): string[] {
  if (text.length < SHORTEST_PASSWORD || text.length >= SHORTEST || label === RPC_URL) return []
  if (label !== SECRET && /^([a-z]+|[\d.]+|0x[\da-f]+)$/i.test(text)) return []
  return [text, Buffer.from(text).toString('hex')]
}

export function spellingsOf(secret: string | bigint, label: string): Spelling[] {
  if (typeof secret === 'bigint') return ofNumber(secret).map((form) => [form, label])
  const forms = [secret.trim(), ...partsOf(secret), ...credentialsOf(secret)].flatMap(ofText)
  forms.push(...ofShortText(secret.trim(), label))
  // The error for a misspelt mnemonic quotes one word.
  const words = label === KEY && secret.includes(' ') ? secret.split(' ') : []
  const quoted = words.flatMap((word) => (word ? ofText(`word \`${word}\``) : []))
  return [
    ...forms.map((form): Spelling => [form, label]),
    ...quoted.map((form): Spelling => [form, `word ${SECRET}`]),
  ]
}

/** The secrets in a text that `spellingsOf` cannot look for everywhere, as it would hit ordinary values. */
export function shortSecretsIn(secret: string, label: string): Spelling[] {
  const texts = label === RPC_URL ? [] : secret.split(',').concat(secret)
  return [...new Set([...texts.map((text) => text.trim()), ...credentialsOf(secret)])]
    .filter((text) => text.length <= LONGEST_SHORT && !SWITCH.test(text))
    .filter((text) => /^\d+$/.test(text) || ofText(text).length === 0)
    .map((text) => [text, label])
}

/** Those of a variable that a test has read. Until then, an equal value is a coincidence. */
export function shortSecretsOfVariable(name: string, value: string): string[] {
  const isPassword = PASSWORD_NAME.test(name) && !isOrdinary(name, value)
  if (!isPassword && !value.includes('://')) return []
  return shortSecretsIn(value, isPassword ? VARIABLE : RPC_URL).map(([text]) => text)
}

/** Whether a name only sounds secret, as in `BASE_TOKEN=USDC`, `NUM_KEYS=32` and `PRIVATE_SALE_CAP=1000`. */
function isOrdinary(name: string, value: string): boolean {
  if (ADDRESSES.test(value) || SWITCH.test(value)) return true
  if (/TOKEN/i.test(name) && !ACCESS_TOKEN_NAME.test(name)) return AMOUNTS_OR_SYMBOLS.test(value)
  if (/KEY|(^|_)PK/i.test(name)) return /^\d{1,3}$/.test(value)
  return /PRIVATE/i.test(name) && !PASSWORD_NAME.test(name) && /^\d{1,31}$/.test(value)
}

/** Most variables hold block numbers, addresses and switches, which a report has to show. */
export function spellingsOfVariable(name: string, value: string): Spelling[] {
  const mayHoldKey = ENDPOINT_NAME.test(name) && /\/\/[^/?]+[/?]./.test(value)
  if (mayHoldKey || (URL_NAME.test(name) && partsOf(value).length > 0))
    return spellingsOf(value, RPC_URL)
  if (credentialsOf(value).length > 0) return spellingsOf(value, VARIABLE)
  const isSecret =
    KEY_OR_MNEMONIC.test(value) || (SECRET_NAME.test(name) && !isOrdinary(name, value))
  return isSecret ? spellingsOf(value, VARIABLE) : []
}
