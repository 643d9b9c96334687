import type { HDNodeWallet, Wordlist } from 'ethers'
import { CheatError } from '../../cheat-error.ts'
import { quote } from '../../format/values.ts'

export const DEFAULT_PATH = "m/44'/60'/0'/0/"

/** forge's names for the BIP-39 word lists, and those of ethers. */
const LOCALES = new Map([
  ['chinese_simplified', 'zh_cn'],
  ['chinese_traditional', 'zh_tw'],
  ['czech', 'cz'],
  ['english', 'en'],
  ['french', 'fr'],
  ['italian', 'it'],
  ['japanese', 'ja'],
  ['korean', 'ko'],
  ['portuguese', 'pt'],
  ['spanish', 'es'],
])

const BITS_PER_WORD = 11
const WORD_COUNTS = [12, 15, 18, 21, 24]
const HARDENED = 2 ** 31
const INDEX_COUNT = 2 ** 32

/** Tests derive one key after another from one phrase, and the way to their parent is the slow part. */
let latest: { request: string; parent: HDNodeWallet } | undefined

function parsePath(path: string): number[] {
  return path
    .split('/')
    .filter((step) => step !== 'm')
    .map((step) => {
      const [, digits, mark] = /^\+?(\d+)(['h])?$/.exec(step) ?? []
      const index = Number(digits)
      if (index < INDEX_COUNT) return (index + (mark ? HARDENED : 0)) % INDEX_COUNT
      throw new CheatError(`Malformatted index during derivation: ${path}`)
    })
}

/** An index with the top bit set would quietly stand for another. */
export function refuseOverflow(path: string, index: bigint): void {
  if (index >= HARDENED) {
    throw new CheatError(`BIP32 index ${index} already sets harden bit (must be < ${HARDENED})`)
  }
  const step = path.split('/').find((part) => Number.parseInt(part, 10) >= HARDENED)
  if (step) {
    throw new CheatError(
      `BIP32 component ${step} overflows harden bit (index must be < ${HARDENED})`,
    )
  }
}

/** Stricter than ethers, as forge is: single spaces, lower case and decomposed accents. */
function checkWords(phrase: string, wordlist: Wordlist): void {
  const words = phrase.split(' ')
  for (const word of words) {
    const index = wordlist.getWordIndex(word)
    if (index < 0 || wordlist.getWord(index).normalize('NFKD') !== word) {
      throw new CheatError(`the word \`${word}\` is invalid`)
    }
  }
  if (!WORD_COUNTS.includes(words.length)) {
    const size = Math.ceil((words.length * BITS_PER_WORD) / 8)
    throw new CheatError(`the mnemonic's entropy length \`${size}\` is invalid`)
  }
}

/** Gives a function that derives the private key at an index under `path` (BIP-32 and BIP-39). */
export async function keysOfMnemonic(
  phrase: string,
  path: string,
  language = 'english',
): Promise<(index: bigint) => bigint> {
  const locale = LOCALES.get(language)
  if (!locale) throw new CheatError(`unsupported mnemonic language: ${quote(language)}`)
  const { HDNodeWallet, Mnemonic, wordlists } = await import('ethers')
  const wordlist = wordlists[locale] as Wordlist
  const walkTo = (steps: readonly number[]): HDNodeWallet => {
    checkWords(phrase, wordlist)
    if (!Mnemonic.isValidMnemonic(phrase, wordlist)) {
      throw new CheatError(`the phrase \`${phrase}\` is invalid`)
    }
    const root = HDNodeWallet.fromSeed(Mnemonic.fromPhrase(phrase, '', wordlist).computeSeed())
    return steps.reduce((node, step) => node.deriveChild(step), root)
  }
  const request = JSON.stringify([phrase, path, language])
  return (index) => {
    if (latest?.request !== request) {
      const steps = parsePath(`${path.replace(/\/$/, '')}/${index}`).slice(0, -1)
      latest = { request, parent: walkTo(steps) }
    }
    return BigInt(latest.parent.deriveChild(Number(index)).privateKey)
  }
}
