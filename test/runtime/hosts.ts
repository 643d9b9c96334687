// The places where cheatcodes can run, behind one interface.

import { fileURLToPath } from 'node:url'
import { createLegacyTx } from '@ethereumjs/tx'
import {
  bytesToHex,
  createAccount,
  createAddressFromPrivateKey,
  createAddressFromString,
  hexToBytes,
} from '@ethereumjs/util'
import { createVM, runTx } from '@ethereumjs/vm'
import { getAddress, Interface } from 'ethers'
import { createRuntime } from '#api'
import { compile, loadConfig } from '#compiler'
import { attach } from '#runtime'
import { describeRevert } from '../../packages/cheatcodes/src/format/revert.ts'

export const BACKENDS = ['interceptor', 'precompile']
export const ENGINES = ['wasm', 'reference']
export const CHEATS = '0x7110000000000000000000000000000000000000'
export const VM = '0x7109709ECfa91a80626fF3989D68f67F5b1DD12D'

/** That of the runtime's first account. */
export const KEY = hexToBytes('0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80')

export function fixtureRoot(name) {
  return fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url))
}

export const root = fixtureRoot('runtime')

const compiled = {}

export async function artifact(project, name) {
  compiled[project] ??= compile(loadConfig({ root: fixtureRoot(project) }))
  const { build } = await compiled[project]
  const { abi, creation } = build.details(build.contracts.find((one) => one.name === name))
  return { abi: new Interface(abi), code: bytesToHex(creation.bytes) }
}

/** Calldata from a signature such as `warp(uint256)`. */
export function calldata(signature, ...args) {
  const abi = new Interface([`function ${signature}`])
  return abi.encodeFunctionData(abi.fragments[0], args)
}

/** A stock VM with the cheatcodes attached, and a `send` like the runtime's that uses `runTx`. */
export async function attachedVm(options, vmOptions) {
  const vm = await createVM(vmOptions)
  const sender = createAddressFromPrivateKey(KEY)
  await vm.stateManager.putAccount(sender, createAccount({ balance: 10n ** 22n }))
  const { detach, takeFindings } = await attach(vm, options)
  const send = async (message) => {
    const { nonce } = await vm.stateManager.getAccount(sender)
    const fields = { ...message, nonce, gasLimit: 10_000_000n, gasPrice: 10n }
    const tx = createLegacyTx(fields, { common: vm.common }).sign(KEY)
    const result = await runTx(vm, { tx, skipBlockGasLimitValidation: true })
    const { exceptionError, returnValue, logs = [] } = result.execResult
    return {
      status: exceptionError ? 'revert' : 'success',
      reason: exceptionError && describeRevert(returnValue),
      output: bytesToHex(returnValue),
      gasUsed: result.totalGasSpent,
      logs: logs.map(([address, topics, data]) => ({
        address: getAddress(bytesToHex(address)),
        topics: topics.map(bytesToHex),
        data: bytesToHex(data),
      })),
      createdAddress: result.createdAddress && getAddress(result.createdAddress.toString()),
    }
  }
  const balanceOf = async (address) =>
    (await vm.stateManager.getAccount(createAddressFromString(address)))?.balance ?? 0n
  return { vm, detach, takeFindings, send, balanceOf }
}

/** Each backend on each engine, and on a user's own VM. */
export const HOSTS = BACKENDS.flatMap((backend) => [
  ...ENGINES.map((engine) => ({
    title: `${backend} backend, ${engine} engine`,
    backend,
    engine,
    start: (options) => createRuntime({ root, backend, engine, ...options }),
  })),
  {
    title: `${backend} backend, attached to a stock VM`,
    backend,
    start: (options) => attachedVm({ backend, ...options }),
  },
])

/** Deploys a contract of a fixture project. `use` decodes a result, and throws for a failure. */
export async function deployOn(host, project, name) {
  const { abi, code } = await artifact(project, name)
  const { createdAddress: address } = await host.send({ data: code })
  const send = (method, ...args) =>
    host.send({ to: address, data: abi.encodeFunctionData(method, args) })
  const use = async (method, ...args) => {
    const { status, reason, output } = await send(method, ...args)
    if (status !== 'success') throw new Error(reason)
    const values = abi.decodeFunctionResult(method, output).toArray(true)
    return values.length === 1 ? values[0] : values
  }
  return { abi, address, send, use }
}

export async function rejection(promise) {
  const [{ status, reason }] = await Promise.allSettled([promise])
  if (status === 'fulfilled') throw new Error('expected a rejection')
  return reason
}
