import { createEVM, EVM } from '@ethereumjs/evm'
import { bytesToBigInt, createAddressFromString, hexToBytes } from '@ethereumjs/util'
import { createVM } from '@ethereumjs/vm'
import { expect } from 'chai'
import { toBeHex } from 'ethers'
import { defineCheatcodes } from '#cheatcodes'
import { attach } from '#runtime'
import { attachedVm, BACKENDS, CHEATS, calldata, deployOn, rejection, VM } from './hosts.ts'

const STRANGER = '0x000000000000000000000000000000000000bEEF'

/** A VM's default is a Merkle state manager, and an EVM's the simple one. */
const STATE_MANAGERS = {
  Merkle: async () => undefined,
  simple: async () => (await createEVM()).stateManager,
}

for (const backend of BACKENDS) {
  for (const [kind, createState] of Object.entries(STATE_MANAGERS)) {
    describe(`attach: ${backend} backend, ${kind} state`, () => {
      let host
      let probe
      const use = (target, ...call) => probe.use('forward', target, calldata(...call))
      beforeEach(async () => {
        host = await attachedVm({ backend }, { stateManager: await createState() })
        probe = await deployOn(host, 'runtime', 'Probe')
      })

      it("writes to the VM's own state", async () => {
        await use(CHEATS, 'deal(address,uint256)', STRANGER, 5)
        await use(
          VM,
          'store(address,bytes32,bytes32)',
          probe.address,
          toBeHex(0, 32),
          toBeHex(9, 32),
        )
        await use(VM, 'etch(address,bytes)', STRANGER, '0x60016000f3')
        expect(await host.balanceOf(STRANGER)).to.equal(5n)
        expect(await probe.use('count')).to.equal(9n)
        expect(await probe.use('forward', STRANGER, '0x')).to.equal('0x00')
      })

      it('keeps block values from one transaction to the next', async () => {
        await use(VM, 'warp(uint256)', 77)
        await use(VM, 'roll(uint256)', 88)
        expect((await probe.use('context')).slice(2)).to.deep.equal([88n, 77n])
      })

      it('undoes cheats.deal with its frame, and keeps vm.deal', async () => {
        for (const [target, balance] of [
          [CHEATS, 0n],
          [VM, 5n],
        ]) {
          const deal = calldata('deal(address,uint256)', STRANGER, 5)
          await probe.use(
            'survive',
            probe.address,
            calldata('forwardThenRevert(address,bytes)', target, deal),
          )
          expect(await host.balanceOf(STRANGER)).to.equal(balance)
        }
      })

      it('restores a snapshot, more than once', async () => {
        await probe.use('record')
        const snapshot = await use(VM, 'snapshotState()')
        for (let round = 0; round < 2; round++) {
          await probe.use('record')
          await use(VM, 'deal(address,uint256)', STRANGER, 5)
          const token = await deployOn(host, 'runtime', 'Probe')
          await use(VM, 'revertToState(uint256)', snapshot)
          expect(await probe.use('count')).to.equal(1n)
          expect(await host.balanceOf(STRANGER)).to.equal(0n)
          expect((await host.send({ to: token.address, data: '0xff' })).status).to.equal('success')
        }
      })

      it('leaves a plain VM behind, which can be attached to again', async () => {
        await host.detach()
        await host.detach()
        const { stateManager, evm } = host.vm
        expect(await use(CHEATS, 'balanceOf(address)', STRANGER)).to.equal('0x')
        expect(await stateManager.getCode(createAddressFromString(CHEATS))).to.have.length(0)
        expect(evm.events.listenerCount('beforeMessage')).to.equal(0)
        await attach(host.vm, { backend })
        expect(await use(CHEATS, 'balanceOf(address)', STRANGER)).to.equal(toBeHex(0, 32))
      })

      it('charges a contract that uses no cheatcode what a plain VM does', async () => {
        const plain = await attachedVm({}, { stateManager: await createState() })
        await plain.detach()
        const twin = await deployOn(plain, 'runtime', 'Probe')
        for (const data of [calldata('record()'), calldata('divide(uint256)', 0)]) {
          expect(await probe.send('survive', probe.address, data)).to.deep.equal(
            await twin.send('survive', twin.address, data),
          )
        }
      })

      if (backend !== 'interceptor') return

      it('pranks and mocks', async () => {
        await use(VM, 'prank(address)', STRANGER)
        expect(BigInt((await use(probe.address, 'context()')).slice(0, 66))).to.equal(
          BigInt(STRANGER),
        )
        await use(VM, 'mockCall(address,bytes,bytes)', STRANGER, '0x', '0x1234')
        expect(await probe.use('forward', STRANGER, '0x')).to.equal('0x1234')
      })
    })
  }
}

describe('attach', () => {
  it('takes a bare EVM', async () => {
    const evm = await createEVM()
    await attach(evm)
    const to = createAddressFromString(CHEATS)
    const call = (...args) => evm.runCall({ to, data: hexToBytes(calldata(...args)) })
    await call('deal(address,uint256)', STRANGER, 6)
    const { execResult } = await call('balanceOf(address)', STRANGER)
    expect(bytesToBigInt(execResult.returnValue)).to.equal(6n)
    expect(execResult.executionGasUsed).to.equal(100n)
  })

  it("counts a handler's change to its state once, whatever it reads", async () => {
    const counting = defineCheatcodes({
      name: 'counting',
      state: () => ({ uses: 0n }),
      cheats: (cheat) => [
        cheat('use() returns (uint256)', '', ({ state, world, call }) => {
          state.uses++
          return state.uses + world.storage(call.caller, 0n) + world.balance(call.caller)
        }),
      ],
    })
    const probe = await deployOn(await attachedVm({ cheatcodes: [counting] }), 'runtime', 'Probe')
    expect(await probe.use('forward', CHEATS, calldata('use()'))).to.equal(toBeHex(1, 32))
  })

  it('refuses an older or a newer ethereumjs, but not a subclass', async () => {
    /** An EVM whose class is a copy of the stock one, with changes. */
    const evmOf = async (methods, hardforks = EVM.supportedHardforks) => {
      const other = Object.create(Object.prototype, Object.getOwnPropertyDescriptors(EVM.prototype))
      Object.assign(other, methods, { constructor: { supportedHardforks: hardforks } })
      return Object.setPrototypeOf(await createEVM(), other)
    }
    const withoutHeight = await createEVM()
    delete withoutHeight.journal.journalHeight
    for (const evm of [
      await evmOf({ _executeFrame() {} }),
      await evmOf({}, [...EVM.supportedHardforks, 'bogota']),
      await evmOf({}, ['prague', 'osaka']),
      withoutHeight,
    ]) {
      expect((await rejection(attach(evm))).message).to.include('this version of ethereumjs')
    }
    class Own extends EVM {
      trace() {}
    }
    await attach(await evmOf({}))
    await attach(Object.setPrototypeOf(await createEVM(), Own.prototype))
  })

  it('refuses what is no VM, a second attachment and a clash, and then leaves the VM alone', async () => {
    const vm = await createVM()
    const clash = defineCheatcodes({
      name: 'clash',
      cheats: (cheat) => [cheat('deal(address a, uint256 b)', '', () => {})],
    })
    for (const target of [{}, undefined, createVM()]) {
      expect((await rejection(attach(target))).message).to.include('attach needs a VM')
    }
    expect((await rejection(attach(vm, { cheatcodes: [clash] }))).message).to.include(
      'share the selector',
    )
    await attach(vm)
    expect((await rejection(attach(vm))).message).to.include('already attached')
  })
})
