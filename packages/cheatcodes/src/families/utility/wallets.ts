import { Buffer } from 'node:buffer'
import { type Address, keccak256, toBigInt } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'
import type { ForgeRules } from '../../forge-rules.ts'
import type { SolidityValue } from '../../signature-types.ts'
import { Trie } from '../../state/trie.ts'
import { addressOfKey, publicKeyFor } from './keys.ts'
import { labels } from './labels.ts'
import { DEFAULT_PATH, keysOfMnemonic, refuseOverflow } from './mnemonics.ts'

type Wallet = SolidityValue<'Wallet', typeof WALLET>

export const WALLET =
  'struct Wallet { address addr; uint256 publicKeyX; uint256 publicKeyY; uint256 privateKey; }'

/** Deriving is slow, and the test cannot be stopped meanwhile. */
const MAX_KEY_COUNT = 10_000n

function createWallet(context: HookContext<unknown>, privateKey: bigint, label?: string): Wallet {
  const { address, x, y } = publicKeyFor(privateKey)
  if (label !== undefined) context.stateOf(labels).set(address, label)
  return { addr: address, publicKeyX: x, publicKeyY: y, privateKey }
}

/** Lets `vm.sign` and `vm.getWallets` find a key by its address. Reverts for an invalid key. */
export function rememberKey({ stateOf }: HookContext<unknown>, privateKey: bigint): Address {
  const address = addressOfKey(privateKey)
  stateOf(wallets).set(address, privateKey)
  return address
}

async function deriveKey(
  rules: ForgeRules,
  mnemonic: string,
  path: string,
  index: bigint,
  language?: string,
): Promise<bigint> {
  if (rules.refusesHardenedIndexes) refuseOverflow(path, index)
  return (await keysOfMnemonic(mnemonic, path, language))(index)
}

async function rememberKeys(
  context: HookContext<unknown>,
  mnemonic: string,
  path: string,
  count: bigint,
  language?: string,
): Promise<Address[]> {
  if (count > MAX_KEY_COUNT) throw new CheatError(`count cannot exceed ${MAX_KEY_COUNT}`)
  if (context.settings.rules.refusesHardenedIndexes) refuseOverflow(path, 0n)
  const keyAt = await keysOfMnemonic(mnemonic, path, language)
  return Array.from({ length: Number(count) }, (_, index) =>
    rememberKey(context, keyAt(BigInt(index))),
  )
}

/** The state holds the remembered private keys, by address. */
export const wallets = defineCheatcodes({
  name: 'wallets',
  address: VM_ADDRESS,
  types: [WALLET],
  state: () => new Trie<Address, bigint>(),
  cheats: (cheat) => [
    cheat(
      'addr(uint256 privateKey) pure returns (address keyAddr)',
      'Gives the address of a private key.',
      (_, [privateKey]) => addressOfKey(privateKey),
    ),
    cheat(
      'createWallet(string walletLabel) returns (Wallet wallet)',
      'Makes a wallet whose key is the hash of a name, and labels it with that name.',
      (context, [label]) => createWallet(context, toBigInt(keccak256(Buffer.from(label))), label),
    ),
    cheat(
      'createWallet(uint256 privateKey) returns (Wallet wallet)',
      'Makes a wallet from a private key.',
      (context, [privateKey]) => createWallet(context, privateKey),
    ),
    cheat(
      'createWallet(uint256 privateKey, string walletLabel) returns (Wallet wallet)',
      'Makes a wallet from a private key, and labels it.',
      (context, [privateKey, label]) => createWallet(context, privateKey, label),
    ),
    cheat(
      'deriveKey(string mnemonic, uint32 index) pure returns (uint256 privateKey)',
      `Derives the key at \`${DEFAULT_PATH}{index}\` from an English mnemonic.`,
      ({ settings }, [mnemonic, index]) => deriveKey(settings.rules, mnemonic, DEFAULT_PATH, index),
    ),
    cheat(
      'deriveKey(string mnemonic, string derivationPath, uint32 index) pure returns (uint256 privateKey)',
      'Derives the key at `{derivationPath}/{index}` from an English mnemonic.',
      ({ settings }, [mnemonic, path, index]) => deriveKey(settings.rules, mnemonic, path, index),
    ),
    cheat(
      'deriveKey(string mnemonic, uint32 index, string language) pure returns (uint256 privateKey)',
      `Derives the key at \`${DEFAULT_PATH}{index}\` from a mnemonic in a language such as \`"french"\`.`,
      ({ settings }, [mnemonic, index, language]) =>
        deriveKey(settings.rules, mnemonic, DEFAULT_PATH, index, language),
    ),
    cheat(
      'deriveKey(string mnemonic, string derivationPath, uint32 index, string language) pure returns (uint256 privateKey)',
      'Derives the key at `{derivationPath}/{index}` from a mnemonic in a language such as `"french"`.',
      ({ settings }, [mnemonic, path, index, language]) =>
        deriveKey(settings.rules, mnemonic, path, index, language),
    ),
    cheat(
      'rememberKey(uint256 privateKey) returns (address keyAddr)',
      'Keeps a key, so that `sign` can find it by its address.',
      (context, [privateKey]): Address => rememberKey(context, privateKey),
    ),
    cheat(
      'rememberKeys(string mnemonic, string derivationPath, uint32 count) returns (address[] keyAddrs)',
      'Keeps the first `count` keys under a path of an English mnemonic.',
      (context, [mnemonic, path, count]): Promise<Address[]> =>
        rememberKeys(context, mnemonic, path, count),
    ),
    cheat(
      'rememberKeys(string mnemonic, string derivationPath, string language, uint32 count) returns (address[] keyAddrs)',
      'Keeps the first `count` keys under a path of a mnemonic in a language such as `"french"`.',
      (context, [mnemonic, path, language, count]): Promise<Address[]> =>
        rememberKeys(context, mnemonic, path, count, language),
    ),
    cheat(
      'getWallets() view returns (address[] wallets)',
      'Lists the addresses of the keys that are kept.',
      ({ state }) => state.keys(),
    ),
  ],
})
