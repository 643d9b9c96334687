const NO_CORPUS = 'no corpus is read or kept between runs'
const ONLY_ETHEREUM = "tests run under Ethereum's rules"

/** Settings that can change results, with what happens instead. Turning one on gives a warning. */
export const NOT_HONOURED = {
  extra_args: 'solc runs without them',
  model_checker: 'the SMT checker does not run',
  enable_tx_gas_limit: 'a test may use more gas than EIP-7825 allows',
  'fuzz.corpus_dir': NO_CORPUS,
  'invariant.corpus_dir': NO_CORPUS,
  live_logs: 'logs are shown when a test ends',
  build_info: 'no build-info files are written',
  network: ONLY_ETHEREUM,
  celo: ONLY_ETHEREUM,
  optimism: ONLY_ETHEREUM,
  tempo: ONLY_ETHEREUM,
  odyssey: ONLY_ETHEREUM,
}

/** Settings for forge's other commands, or with no bearing on what a test does. */
export const ACCEPTED = [
  'allow_paths',
  'auto_detect_solc',
  'build_info_path',
  'bypass_prevrandao',
  'create2_library_salt',
  'dependencies',
  'doc',
  'eth_rpc_accept_invalid_certs',
  'eth_rpc_curl',
  'eth_rpc_jwt',
  'eth_rpc_no_proxy',
  'etherscan',
  'etherscan_api_key',
  'extends',
  'fmt',
  'lint',
  'names',
  'no_rpc_rate_limit',
  'script_execution_protection',
  'sizes',
  'soldeer',
  'sparse_mode',
  'transaction_timeout',
  'vyper',
]
