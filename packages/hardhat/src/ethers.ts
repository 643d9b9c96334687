import * as ethers from 'ethers'
import { InputError } from '#evm'
import {
  type Artifact,
  type ConstructorArguments,
  type ContractName,
  type ContractOf,
  type DeployableName,
  type FactoryOf,
  loadClient,
} from '#runtime'
import { type Libraries, link } from './link.ts'
import type { EthereumProvider } from './provider.ts'

export type HardhatEthersSigner = ethers.JsonRpcSigner
export type HardhatEthersProvider = ethers.JsonRpcApiProvider

interface FactoryOptions {
  signer?: ethers.Signer
  libraries?: Libraries
}

type Maker = ethers.Signer | FactoryOptions
type Deployer = ethers.Signer | (FactoryOptions & ethers.Overrides)
type Abi = Exclude<ethers.InterfaceAbi, string>
type Factory = ethers.ContractFactory<unknown[], ethers.Contract>
type Place = string | ethers.Addressable

type DeployerParameters<Args> =
  | [args: Readonly<Args>, signerOrOptions?: Deployer]
  | ([] extends Args ? [signerOrOptions?: Deployer] : never)

interface Helpers {
  provider: HardhatEthersProvider
  getSigners(): Promise<HardhatEthersSigner[]>
  getSigner(address: string): Promise<HardhatEthersSigner>
  getImpersonatedSigner(address: string): Promise<HardhatEthersSigner>
  deployContract<Name extends string>(
    name: DeployableName<Name>,
    ...rest: DeployerParameters<ConstructorArguments<Name>>
  ): Promise<ContractOf<Name>>
  getContractFactory<Name extends string>(
    name: DeployableName<Name>,
    signerOrOptions?: Maker,
  ): Promise<FactoryOf<Name>>
  getContractFactory(abi: Abi, bytecode: ethers.BytesLike, signer?: ethers.Signer): Promise<Factory>
  getContractFactoryFromArtifact(artifact: Artifact, signerOrOptions?: Maker): Promise<Factory>
  getContractAt<Name extends string>(
    name: ContractName<Name>,
    address: Place,
    signer?: ethers.Signer,
  ): Promise<ContractOf<Name>>
  getContractAt(abi: Abi, address: Place, signer?: ethers.Signer): Promise<ethers.Contract>
  getContractAtFromArtifact(
    artifact: Artifact,
    address: Place,
    signer?: ethers.Signer,
  ): Promise<ethers.Contract>
}

/** The ethers package, with a provider and the functions that find signers and contracts. */
export type HardhatEthers = typeof ethers & Helpers

function toOptions(given: Deployer = {}): FactoryOptions & ethers.Overrides {
  return 'getAddress' in given ? { signer: given } : given
}

/** ethers derives a contract's address from the sender, which is wrong under a prank. */
class PrankableFactory extends ethers.ContractFactory<unknown[], ethers.Contract> {
  override async deploy(...args: unknown[]): ReturnType<Factory['deploy']> {
    const contract = await super.deploy(...args)
    const sent = contract.deploymentTransaction() as ethers.ContractTransactionResponse
    const address = (await sent.provider.getTransactionReceipt(sent.hash))?.contractAddress
    if (!address || address === contract.target) return contract
    return new ethers.BaseContract(address, this.interface, this.runner, sent) as typeof contract
  }

  override connect(runner: ethers.ContractRunner | null): Factory {
    return new PrankableFactory(this.interface, this.bytecode, runner)
  }
}

export async function createEthers(
  source: EthereumProvider,
  networkName: string,
  readArtifact: (name: string) => Promise<Artifact>,
): Promise<HardhatEthers> {
  const { DirectProvider, interfaceOf } = await loadClient()
  const provider = new DirectProvider(source, { translatesErrors: false, networkName })
  const getSigner = (address: string): Promise<HardhatEthersSigner> => provider.getSigner(address)
  const first = await provider.getSigner()

  const fromArtifact = async (artifact: Artifact, maker?: Maker): Promise<Factory> => {
    const { signer = first, libraries = {} } = toOptions(maker)
    if (artifact.bytecode === '0x') {
      throw new InputError(
        `${artifact.contractName} cannot be deployed: it is abstract or an interface. To call one, use getContractAt.`,
      )
    }
    return new PrankableFactory(interfaceOf(artifact.abi), await link(artifact, libraries), signer)
  }

  const getContractAt = async (
    name: string | Abi,
    address: Place,
    signer: ethers.Signer = first,
  ): Promise<ethers.Contract> => {
    const abi = typeof name === 'string' ? interfaceOf((await readArtifact(name)).abi) : name
    const target = ethers.isAddressable(address) ? await address.getAddress() : address
    return new ethers.Contract(target, abi, signer)
  }

  // The types that depend on a contract's name are the caller's own.
  const helpers: Record<keyof Helpers, unknown> = {
    provider,
    getSigner,
    getSigners: async () =>
      Promise.all(((await provider.send('eth_accounts', [])) as string[]).map(getSigner)),
    // The runtime takes a transaction from any address.
    getImpersonatedSigner: getSigner,
    async deployContract(name: string, ...rest: unknown[]) {
      const [args, deployer] = (Array.isArray(rest[0]) ? rest : [[], rest[0] ?? rest[1]]) as [
        unknown[],
        Deployer?,
      ]
      const { signer, libraries, ...overrides } = toOptions(deployer)
      const factory = await fromArtifact(await readArtifact(name), { signer, libraries })
      // ethers would take the overrides for an argument that is missing. Tests compare its words.
      if (args.length !== factory.interface.deploy.inputs.length) {
        throw new Error('incorrect number of arguments to constructor')
      }
      return factory.deploy(...args, overrides) as never
    },
    getContractFactory: async (
      name: string | Abi,
      second?: unknown,
      signer: ethers.Signer = first,
    ) =>
      typeof name === 'string'
        ? fromArtifact(await readArtifact(name), second as Maker)
        : new PrankableFactory(name, second as ethers.BytesLike, signer),
    async getContractFactoryFromArtifact(artifact: Artifact, maker?: Maker) {
      // If it is one of the project's, the messages of its reverts can then name its errors.
      await readArtifact(`${artifact.sourceName}:${artifact.contractName}`).catch(() => {})
      return fromArtifact(artifact, maker)
    },
    getContractAt,
    getContractAtFromArtifact: ({ abi }: Artifact, address: Place, signer?: ethers.Signer) =>
      getContractAt(abi, address, signer),
  }
  return { ...ethers, ...helpers } as HardhatEthers
}
