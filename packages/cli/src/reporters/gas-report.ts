import type { ContractGas } from '#analysis'
import { functionName, printable } from '#project'
import { print, printJson } from '../output.ts'
import { renderTable } from '../table.ts'
import type { Colors } from '../terminal.ts'

function toJson({ id, deployment, functions }: ContractGas): object {
  const entries = functions.map(({ signature, calls, min, mean, median, max }) => [
    signature,
    { calls, min: Number(min), mean: Number(mean), median: Number(median), max: Number(max) },
  ])
  return {
    contract: id,
    deployment: { gas: Number(deployment.gas), size: deployment.size },
    functions: Object.fromEntries(entries),
  }
}

function tableLines({ id, deployment, functions }: ContractGas, colors: Colors): string[] {
  const { cyan, green, magenta, red, yellow } = colors
  const names = functions.map(({ signature }) => functionName(signature))
  const rows = functions.map(({ signature, min, mean, median, max, calls }, index) => {
    const name = names[index] as string
    const isOverloaded = names.indexOf(name) !== names.lastIndexOf(name)
    return [
      isOverloaded ? signature : name,
      green(`${min}`),
      yellow(`${mean}`),
      yellow(`${median}`),
      red(`${max}`),
      `${calls}`,
    ]
  })
  return [
    '',
    magenta(`${printable(id)} Contract`),
    `${cyan('Deployment Cost:')} ${deployment.gas}   ${cyan('Deployment Size:')} ${deployment.size}`,
    renderTable(['Function Name', 'Min', 'Avg', 'Median', 'Max', '# Calls'], rows),
  ]
}

export function printGasReport(
  report: readonly ContractGas[],
  json: boolean,
  colors: Colors,
): void {
  if (json) printJson(report.map(toJson))
  else print(report.flatMap((contract) => tableLines(contract, colors)))
}
