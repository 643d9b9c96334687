const NO_FRONTIERS = 'no branch frontiers are written'
const USUAL_TRACES = 'traces keep their usual form'

/** Settings that decide no result, with what happens instead. Turning one on gives a warning. */
export const NOT_HONOURED = {
  model_checker: 'the SMT checker does not run',
  'fuzz.frontier_dir': NO_FRONTIERS,
  'invariant.frontier_dir': NO_FRONTIERS,
  'tracing.compact_labels': USUAL_TRACES,
  'tracing.decode_internal': USUAL_TRACES,
  'tracing.disable_labels': USUAL_TRACES,
  'tracing.trace_depth': USUAL_TRACES,
  live_logs: 'logs are shown when a test ends',
  build_info: 'no build-info files are written',
}

function otherRules(network: string): string {
  const name = network.charAt(0).toUpperCase() + network.slice(1)
  return `tests would run under Ethereum's rules, not ${name}'s. Remove it, or use forge`
}

/** Settings that would change the results of tests. Turning one on stops them from running. */
export const REFUSED = {
  network: otherRules,
  celo: otherRules('celo'),
  tempo: otherRules('tempo'),
  monad: otherRules('monad'),
  'fuzz.run': 'that run would have another input than under forge. Remove it, or use forge',
  'fuzz.payable_value_weight': 'fuzz tests would be sent no ether. Remove it, or use forge',
  'symbolic.enabled': 'symbolic tests would not run. Remove it, or use forge',
}

/** The same where warnings are denied, and for a build as well. */
export const REFUSED_UNDER_DENY = {
  'model_checker.engine':
    "the SMT checker's warnings would decide the build under `deny`. Remove one of the two",
}

/** Settings for forge's other commands, or with no bearing on what a test does. */
export const ACCEPTED = [
  'allow_paths',
  'auto_detect_solc',
  'build_info_path',
  'bypass_prevrandao',
  'dependencies',
  'doc',
  'eip1559_fee_estimate',
  'eth_rpc_accept_invalid_certs',
  'eth_rpc_curl',
  'eth_rpc_jwt',
  'eth_rpc_no_proxy',
  'etherscan',
  'etherscan_api_key',
  'extends',
  'fmt',
  'lint',
  'mutation_dir',
  'names',
  'no_rpc_rate_limit',
  'script_execution_protection',
  'sizes',
  'soldeer',
  'sparse_mode',
  'symbolic',
  'transaction_timeout',
  'vyper',
]
