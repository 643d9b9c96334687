import { Buffer } from 'node:buffer'
import { keccak256 } from '#evm'
import { selectorOf } from '../abi/decode.ts'
import { VM_ADDRESS } from '../addresses.ts'
import { defineCheatcodes } from '../define.ts'
import { revertWith } from './evm/calls.ts'

/** forge's cheatcodes for rules that cheatvm does not have, by what is missing. */
const UNSUPPORTED = Object.entries({
  'the Tempo network': [
    'assumeImplicitApproval(address)',
    'expectKeychainAdminVerified(address,bytes32,bytes)',
    'expectKeychainVerified(address,bytes32,bytes)',
    'expectLogoURIUpdated(address,address,string)',
    'expectTip20LogoURIUpdated(address,address,string)',
    'isImplicitlyApproved(address)',
    'setLogoURI(address,string)',
    'setTip20LogoURI(address,string)',
    'signKeychain(uint256,address,bytes32)',
    'signKeychainAdmin(uint256,address,bytes32)',
  ],
  // forge refuses these too under every earlier hardfork.
  'the Amsterdam hard fork': ['getSlotNumber()', 'rollSlot(uint64)'],
})

/** Refuses them by name, where the dispatcher would know only a selector. */
export const unsupported = defineCheatcodes({
  name: 'unsupported',
  address: VM_ADDRESS,
  fallback({ call }) {
    const isCalled = (signature: string): boolean =>
      selectorOf(keccak256(Buffer.from(signature))) === selectorOf(call.data)
    for (const [missing, signatures] of UNSUPPORTED) {
      const name = signatures.find(isCalled)?.replace(/\(.*/, '')
      if (name) return revertWith(`vm.${name}: it needs ${missing}, which cheatvm does not support`)
    }
    return undefined
  },
})
