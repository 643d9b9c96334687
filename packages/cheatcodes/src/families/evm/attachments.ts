import { Buffer } from 'node:buffer'
import { RLP } from '@ethereumjs/rlp'
import {
  type Address,
  fromHex,
  type Hex,
  keccak256,
  NO_BYTES,
  publicKeyAddress,
  recoverPublicKey,
  SECP256K1_ORDER,
  signDigest,
  ZERO_ADDRESS,
} from '../../../../evm/src/index.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import type { SolidityValue } from '../../signature-types.ts'
import { addressOfKey } from '../utility/keys.ts'
import { requireBlobs } from './block.ts'
import { broadcasts } from './broadcast.ts'

const SIGNED_DELEGATION =
  'struct SignedDelegation { uint8 v; bytes32 r; bytes32 s; uint64 nonce; address implementation; }'

export type SignedDelegation = SolidityValue<'SignedDelegation', typeof SIGNED_DELEGATION>
type Context = CheatContext<undefined>

interface SigningOptions {
  nonce?: bigint
  crossChain?: boolean
}

const AUTHORIZATION_MAGIC = Uint8Array.of(5)
const DELEGATION_PREFIX = '0xef0100'

function digestOf(chainId: bigint, implementation: Address, nonce: bigint): Uint8Array {
  const fields = RLP.encode([chainId, fromHex(implementation), nonce])
  return keccak256(Buffer.concat([AUTHORIZATION_MAGIC, fields]))
}

/** Who signed an EIP-7702 authorization, or else what is wrong with its signature. */
export function recoverAuthority(
  { v, r, s, nonce, implementation }: SignedDelegation,
  chainId: bigint,
): { authority?: Address; fault?: string } {
  if (v > 1n) return { fault: `invalid parity: ${v}` }
  if (BigInt(s) > SECP256K1_ORDER / 2n)
    return { fault: `invalid signature \`s\` value: ${BigInt(s)}` }
  const digest = digestOf(chainId, implementation, nonce)
  const publicKey = recoverPublicKey(digest, v === 0n ? 0 : 1, fromHex(r), fromHex(s))
  return publicKey ? { authority: publicKeyAddress(publicKey) } : { fault: 'signature error' }
}

/** The nonce that an account will have when the next transaction reaches this authorization. */
function nextNonce({ world, stateOf }: Context, authority: Address): bigint {
  world.warm(authority)
  const { delegations, active } = stateOf(broadcasts)
  const previous = delegations.findLast((delegation) => delegation.authority === authority)
  if (previous) return previous.nonce + 1n
  return world.nonce(authority) + (active?.signer === authority ? 1n : 0n)
}

function chainIdFor({ block }: Context, crossChain: boolean): bigint {
  return crossChain ? 0n : block.chainId
}

function sign(
  context: Context,
  implementation: Address,
  privateKey: bigint,
  options: SigningOptions,
): SignedDelegation {
  if (privateKey === 0n || privateKey >= SECP256K1_ORDER) throw new CheatError('signature error')
  const { nonce = nextNonce(context, addressOfKey(privateKey)), crossChain = false } = options
  const digest = digestOf(chainIdFor(context, crossChain), implementation, nonce)
  const { yParity, r, s } = signDigest(privateKey, digest)
  return { v: BigInt(yParity), r, s, nonce, implementation }
}

function delegate(context: Context, authority: Address, delegation: SignedDelegation): void {
  const { nonce, implementation } = delegation
  const expected = nextNonce(context, authority)
  if (nonce !== expected) {
    throw new CheatError(`invalid nonce for ${authority}: expected ${expected}, got ${nonce}`)
  }
  const designator: Hex = `${DELEGATION_PREFIX}${implementation.slice(2)}`
  context.world.setCode(authority, implementation === ZERO_ADDRESS ? NO_BYTES : fromHex(designator))
  context.stateOf(broadcasts).delegations.push({ authority, nonce })
}

function attach(context: Context, delegation: SignedDelegation, crossChain: boolean): void {
  const { authority, fault = '' } = recoverAuthority(delegation, chainIdFor(context, crossChain))
  if (!authority) throw new CheatError(fault)
  delegate(context, authority, delegation)
}

const signAndAttach: typeof sign = (context, implementation, privateKey, options) => {
  const delegation = sign(context, implementation, privateKey, options)
  delegate(context, addressOfKey(privateKey), delegation)
  return delegation
}

const SIGNERS = [
  { name: 'signDelegation', run: sign, does: 'Signs' },
  { name: 'signAndAttachDelegation', run: signAndAttach, does: 'Signs and attaches' },
] as const

/** What a broadcast transaction can carry besides its call. */
export const attachments = defineCheatcodes({
  name: 'attachments',
  address: VM_ADDRESS,
  types: [SIGNED_DELEGATION],
  cheats: (cheat) => [
    ...SIGNERS.flatMap(({ name, run, does }) => [
      cheat(
        `${name}(address implementation, uint256 privateKey) returns (SignedDelegation signedDelegation)`,
        `${does} an EIP-7702 authorization with the signer's next nonce.`,
        (context, [implementation, key]) => run(context, implementation, key, {}),
      ),
      cheat(
        `${name}(address implementation, uint256 privateKey, uint64 nonce) returns (SignedDelegation signedDelegation)`,
        `${does} an EIP-7702 authorization with a given nonce.`,
        (context, [implementation, key, nonce]) => run(context, implementation, key, { nonce }),
      ),
      cheat(
        `${name}(address implementation, uint256 privateKey, bool crossChain) returns (SignedDelegation signedDelegation)`,
        `${does} an EIP-7702 authorization, with \`crossChain\` one that holds on every chain.`,
        (context, [implementation, key, crossChain]) =>
          run(context, implementation, key, { crossChain }),
      ),
    ]),
    cheat(
      'attachDelegation(SignedDelegation signedDelegation)',
      'Makes the signer of an EIP-7702 authorization run the code of its implementation.',
      (context, [delegation]) => attach(context, delegation, false),
    ),
    cheat(
      'attachDelegation(SignedDelegation signedDelegation, bool crossChain)',
      'Applies an EIP-7702 authorization, with `crossChain` one that was signed for every chain.',
      (context, [delegation, crossChain]) => attach(context, delegation, crossChain),
    ),
    cheat(
      'attachBlob(bytes blob)',
      'Gives the next broadcast call a blob. As in forge, contracts see nothing of it.',
      ({ evm, stateOf }) => {
        requireBlobs(evm, 'attachBlob')
        stateOf(broadcasts).hasBlob = true
      },
    ),
  ],
})
