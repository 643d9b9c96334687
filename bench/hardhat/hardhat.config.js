import ethers from '@nomicfoundation/hardhat-ethers'
import matchers from '@nomicfoundation/hardhat-ethers-chai-matchers'
import helpers from '@nomicfoundation/hardhat-network-helpers'

// With a `path` in every profile, Hardhat downloads no compiler.
const compiler = {
  version: process.env.SOLC_VERSION,
  path: process.env.SOLC_PATH,
  settings: { evmVersion: 'osaka', optimizer: { enabled: true, runs: 200 } },
}

export default {
  plugins: [ethers, matchers, helpers],
  solidity: { profiles: { default: compiler, production: compiler } },
}
