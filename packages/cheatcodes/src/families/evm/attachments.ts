import {
  type Address,
  delegationDigest,
  designatorOf,
  recoverAuthorization,
  SECP256K1_ORDER,
  signDigest,
} from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import type { SolidityValue } from '../../signature-types.ts'
import { addressOfKey } from '../utility/keys.ts'
import { FLEETING } from './accounts.ts'
import { requireBlobs } from './block.ts'
import { broadcasts } from './broadcast.ts'

const SIGNED_DELEGATION =
  'struct SignedDelegation { uint8 v; bytes32 r; bytes32 s; uint64 nonce; address implementation; }'

type SignedDelegation = SolidityValue<'SignedDelegation', typeof SIGNED_DELEGATION>
type Context = CheatContext<undefined>

interface SigningOptions {
  nonce?: bigint
  crossChain?: boolean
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
  const chainId = chainIdFor(context, crossChain)
  const digest = delegationDigest({ chainId, address: implementation, nonce })
  const { yParity, r, s } = signDigest(privateKey, digest)
  return { v: BigInt(yParity), r, s, nonce, implementation }
}

function delegate(context: Context, authority: Address, delegation: SignedDelegation): void {
  const { nonce, implementation } = delegation
  const expected = nextNonce(context, authority)
  if (nonce !== expected) {
    throw new CheatError(`invalid nonce for ${authority}: expected ${expected}, got ${nonce}`)
  }
  context.world.setCode(authority, designatorOf(implementation), FLEETING)
  context.stateOf(broadcasts).delegations.push({ authority, nonce })
}

function attach(context: Context, delegation: SignedDelegation, crossChain: boolean): void {
  const { v: yParity, nonce, implementation: address } = delegation
  const [r, s] = [BigInt(delegation.r), BigInt(delegation.s)]
  if (yParity > 1n) throw new CheatError(`invalid parity: ${yParity}`)
  if (s > SECP256K1_ORDER / 2n) throw new CheatError(`invalid signature \`s\` value: ${s}`)
  const chainId = chainIdFor(context, crossChain)
  const { authority } = recoverAuthorization({ chainId, address, nonce, yParity, r, s })
  if (!authority) throw new CheatError('signature error')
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
