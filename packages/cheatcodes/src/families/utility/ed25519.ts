import type { EdDSA } from '@noble/curves/abstract/edwards.js'
import { fromHex, type Hex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'

const SIGNATURE_SIZE = 64

async function curve(): Promise<EdDSA> {
  return (await import('@noble/curves/ed25519.js')).ed25519
}

async function publicKeyOf(privateKey: Hex): Promise<Uint8Array> {
  return (await curve()).getPublicKey(fromHex(privateKey))
}

function signedBytes(namespace: Hex, message: Hex): Uint8Array {
  return fromHex(`${namespace}${message.slice(2)}`)
}

export const ed25519 = defineCheatcodes({
  name: 'ed25519',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      'createEd25519Key(bytes32 salt) pure returns (bytes32 publicKey, bytes32 privateKey)',
      'Makes a key pair whose private key is `salt`.',
      async (_, [salt]) => [await publicKeyOf(salt), salt],
    ),
    cheat(
      'publicKeyEd25519(bytes32 privateKey) pure returns (bytes32 publicKey)',
      'Gives the public key of a private key.',
      (_, [privateKey]) => publicKeyOf(privateKey),
    ),
    cheat(
      'signEd25519(bytes namespace, bytes message, bytes32 privateKey) pure returns (bytes signature)',
      'Signs `namespace` followed by `message`.',
      async (_, [namespace, message, privateKey]) =>
        (await curve()).sign(signedBytes(namespace, message), fromHex(privateKey)),
    ),
    cheat(
      'verifyEd25519(bytes signature, bytes namespace, bytes message, bytes32 publicKey) pure returns (bool valid)',
      'Checks a signature of `namespace` followed by `message`, by the rules of ZIP-215.',
      async (_, [signature, namespace, message, publicKey]) => {
        const bytes = fromHex(signature)
        if (bytes.length !== SIGNATURE_SIZE) return false
        const signed = signedBytes(namespace, message)
        return (await curve()).verify(bytes, signed, fromHex(publicKey), { zip215: true })
      },
    ),
  ],
})
