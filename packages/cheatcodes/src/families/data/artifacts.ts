import {
  type Address,
  andFinally,
  andThen,
  defaultTransactionValues,
  fromHex,
  type Hex,
  type MaybePromise,
} from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import type { CheatSettings } from '../../settings.ts'
import { broadcasts } from '../evm/broadcast.ts'
import { showCheatedFees } from '../evm/cheated-fees.ts'
import { type Creation, createLinked } from '../evm/linked-creations.ts'
import { prankAt, pranks } from '../evm/prank.ts'
import { artifactCode, artifactSelectors, type CodeKind } from './artifact-code.ts'
import { isLinkedCall, isLinkedCreation } from './linked-callers.ts'
import { findSimilarCode } from './similar-code.ts'

interface Deployment {
  constructorArgs?: Hex
  value?: bigint
  salt?: Hex
}

const DEPLOYMENT_OPTIONS = [
  { name: 'constructorArgs', type: 'bytes', phrase: 'with ABI-encoded arguments' },
  { name: 'value', type: 'uint256', phrase: 'sending `value`' },
  { name: 'salt', type: 'bytes32', phrase: 'by CREATE2' },
] as const

/** `deployCode` has an overload for every subset of its options. */
const DEPLOYMENT_FORMS = Array.from({ length: 1 << DEPLOYMENT_OPTIONS.length }, (_, subset) =>
  DEPLOYMENT_OPTIONS.filter((_, index) => subset & (1 << index)),
)

function creationOf({ constructorArgs = '0x', value, salt }: Deployment, code: Hex): Creation {
  const data = fromHex(`${code}${constructorArgs.slice(2)}`)
  return { data, value, salt: salt === undefined ? undefined : BigInt(salt) }
}

function deploy(context: CheatContext<undefined>, creation: Creation): MaybePromise<Address> {
  const { evm, world, call, settings, stateOf } = context
  const broadcast = stateOf(broadcasts).active
  if (broadcast) broadcast.coversNextCreation = true
  const request = {
    caller: prankAt(stateOf(pranks), call.depth)?.sender ?? call.caller,
    ...creation,
    gasLimit: call.gasLimit,
    depth: call.depth + 1,
  }
  // forge runs it in an EVM of its own, which knows of no transaction.
  const outer = { ...world.transaction }
  Object.assign(world.transaction, defaultTransactionValues())
  if (settings.rules.deploysWithOrigin) world.transaction.origin = outer.origin
  showCheatedFees(context)
  const ended = andFinally(
    () => evm.call(request),
    () => {
      Object.assign(world.transaction, outer)
      showCheatedFees(context)
    },
  )
  return andThen(ended, ({ status, output, refusedCode, createdAddress }) => {
    const data = refusedCode ?? output
    if (status !== 'success') throw new CheatError('the constructor failed', { data })
    if (!createdAddress) throw new CheatError('contract creation failed')
    return createdAddress
  })
}

function artifactPathOf(settings: CheatSettings, code: Hex, kind: CodeKind): string {
  const found = settings.knowsArtifacts && findSimilarCode(settings.artifacts(), code, kind)
  if (!found) throw new CheatError('no matching artifact found')
  return found.artifactPath
}

export const artifacts = defineCheatcodes({
  name: 'artifacts',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      'getCode(string artifactPath) view returns (bytes creationBytecode)',
      'Gives the creation code of `Name`, `File.sol`, `File.sol:Name` or a JSON artifact.',
      ({ settings }, [path]) => artifactCode(settings, path, 'creationCode'),
      { isExternal: true, admits: isLinkedCall },
    ),
    cheat(
      'getDeployedCode(string artifactPath) view returns (bytes runtimeBytecode)',
      'Gives the deployed code of a contract, named as for `getCode`.',
      ({ settings }, [path]) => artifactCode(settings, path, 'deployedCode'),
      { isExternal: true },
    ),
    cheat(
      'getSelectors(string artifactPath) view returns (bytes4[] selectors)',
      'Lists the selectors of the functions of a contract, named as for `getCode`.',
      ({ settings }, [path]) => artifactSelectors(settings, path),
      { isExternal: true },
    ),
    ...DEPLOYMENT_FORMS.map((options) => {
      const parameters = options.map(({ name, type }) => `, ${type} ${name}`).join('')
      const phrases = options.map(({ phrase }) => `, ${phrase}`).join('')
      return cheat(
        `deployCode(string artifactPath${parameters}) returns (address deployedAddress)` as 'deployCode(string artifactPath) returns (address)',
        `Deploys a contract, named as for \`getCode\`${phrases}.`,
        (context, [artifactPath, ...values]: [string, ...unknown[]]) => {
          const given = options.map(({ name }, index) => [name, values[index]])
          const create = isLinkedCreation(context, artifactPath) ? createLinked : deploy
          return andThen(artifactCode(context.settings, artifactPath, 'creationCode'), (code) =>
            create(context, creationOf(Object.fromEntries(given), code)),
          )
        },
        { admits: isLinkedCall },
      )
    }),
    cheat(
      'getArtifactPathByCode(bytes code) view returns (string path)',
      'Finds the artifact whose creation code is most like `code`.',
      ({ settings }, [code]) => artifactPathOf(settings, code, 'creationCode'),
    ),
    cheat(
      'getArtifactPathByDeployedCode(bytes deployedCode) view returns (string path)',
      'Finds the artifact whose deployed code is most like `deployedCode`.',
      ({ settings }, [code]) => artifactPathOf(settings, code, 'deployedCode'),
    ),
    cheat(
      'currentFilePath() view returns (string path)',
      'Gives the source file of the running test contract, relative to the project.',
      ({ settings }) => {
        if (!settings.runningArtifact) throw new CheatError('no running contract found')
        return settings.runningArtifact.sourcePath
      },
    ),
  ],
})
