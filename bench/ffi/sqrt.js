import { sqrt } from '../../examples/extensions/sqrt.js'

process.stdout.write(`0x${sqrt(BigInt(process.argv[2])).toString(16).padStart(64, '0')}`)
