import { Buffer } from 'node:buffer'
import { type Address, create2Address, createAddress, fromHex, type Hex, keccak256 } from '#evm'
import { DEFAULT_CREATE2_DEPLOYER, VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'

function saltedAddress(deployer: Address, salt: Hex, initCodeHash: Hex): Address {
  return create2Address(deployer, BigInt(salt), fromHex(initCodeHash))
}

/** EIP-137. Of ENS's normalisation, forge only drops the emoji variation selector. */
function namehash(name: string): Uint8Array {
  const labels = name === '' ? [] : name.replaceAll('\ufe0f', '').split('.')
  return labels.reduceRight<Uint8Array>(
    (node, label) => keccak256(Buffer.concat([node, keccak256(Buffer.from(label))])),
    new Uint8Array(32),
  )
}

export const calculations = defineCheatcodes({
  name: 'calculations',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      'computeCreateAddress(address deployer, uint256 nonce) pure returns (address)',
      'Gives the address that `deployer` creates at a nonce.',
      (_, [deployer, nonce]) => {
        if (nonce >> 64n > 0n) throw new CheatError('nonce must be less than 2^64')
        return createAddress(deployer, nonce)
      },
    ),
    cheat(
      'computeCreate2Address(bytes32 salt, bytes32 initCodeHash, address deployer) pure returns (address)',
      'Gives the address that `deployer` creates with CREATE2.',
      (_, [salt, initCodeHash, deployer]) => saltedAddress(deployer, salt, initCodeHash),
    ),
    cheat(
      'computeCreate2Address(bytes32 salt, bytes32 initCodeHash) pure returns (address)',
      'Gives the address that the default CREATE2 deployer creates.',
      (_, [salt, initCodeHash]) => saltedAddress(DEFAULT_CREATE2_DEPLOYER, salt, initCodeHash),
    ),
    cheat('ensNamehash(string name) pure returns (bytes32)', 'Hashes an ENS name.', (_, [name]) =>
      namehash(name),
    ),
    cheat(
      'sort(uint256[] array) returns (uint256[])',
      'Sorts a list in rising order.',
      (_, [array]) => array.sort((left, right) => Number(left - right)),
    ),
  ],
})
