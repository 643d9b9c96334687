// Calls a precompile of ours beside ethereumjs's own.

import { Common, Mainnet } from '@ethereumjs/common'
import { createEVM } from '@ethereumjs/evm'
import { expect } from 'chai'
import { Chain, fromHex, toHex, toWordHex } from '#evm'
import { SENDER } from './programs.ts'

export const toData = (words) =>
  fromHex(`0x${words.map((word) => toWordHex(word).slice(2)).join('')}`)
export const addressOf = (number) => `0x${number.toString(16).padStart(40, '0')}`

export async function call(chain, target, data, gasLimit) {
  const request = { caller: SENDER, target, data, gasLimit, depth: 1 }
  const { status, output, gasUsed } = await chain.call(request)
  return { hasFailed: status !== 'success', output: toHex(output), gasUsed }
}

/** Gives a function that calls a precompile, and holds the result against that of ethereumjs's own. */
export async function besideStock(hardfork, target, customCrypto = {}) {
  const chain = new Chain({ hardfork })
  const evm = await createEVM({ common: new Common({ chain: Mainnet, hardfork, customCrypto }) })
  return async (data, gasLimit) => {
    const stock = await evm.getPrecompile(target)({ data, gasLimit, common: evm.common, _EVM: evm })
    const ours = await call(chain, target, data, gasLimit)
    expect(ours).to.deep.equal({
      hasFailed: stock.exceptionError !== undefined,
      output: toHex(stock.returnValue),
      gasUsed: stock.executionGasUsed,
    })
    return ours.hasFailed ? 'failed' : ours.output
  }
}
