import { execFileSync } from 'node:child_process'

const SETTINGS = ['user.name=test', 'user.email=test@example.com', 'commit.gpgSign=false']

export function git(cwd, ...args) {
  execFileSync('git', [...SETTINGS.flatMap((one) => ['-c', one]), ...args], { cwd, stdio: 'pipe' })
}

export function commitAll(root) {
  for (const command of ['init', 'add .', 'commit -m change']) git(root, ...command.split(' '))
}
