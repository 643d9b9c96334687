import { expect } from 'chai'
import { Catalog } from '#analysis'
import { fromHex } from '#evm'

const CONTRACTS = [
  { name: 'Other', selectors: { 'a()': '0x11111111' }, code: '0x631111111100' },
  { name: 'Plain', selectors: { 'b()': '0x00222222' }, code: '0x6222222200' },
  { name: 'Hidden', selectors: { 'c()': '0x33333333' }, code: '0x60633333333300' },
].map((contract) => ({ ...contract, hasCode: true }))

function identify(code) {
  const read = new Set()
  const codeOf = (hex) => ({ bytes: fromHex(hex), linkReferences: {}, immutableReferences: {} })
  const details = (contract) => {
    read.add(contract.name)
    return { deployed: codeOf(contract.code), creation: codeOf('0x') }
  }
  const known = Catalog.of({ contracts: CONTRACTS, details }).identify(fromHex(code))
  return { name: known?.contract.name, read: [...read] }
}

describe('identifying code', () => {
  it('reads only the contracts whose selectors it pushes', () => {
    expect(identify('0x6222222200')).to.deep.equal({ name: 'Plain', read: ['Plain'] })
  })

  it('finds a contract whose selectors do not show, and none for foreign code', () => {
    expect(identify('0x60633333333300').name).to.equal('Hidden')
    expect(identify('0x6222222201').name).to.equal(undefined)
  })
})
