import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'

const LIBRARY = 'mutation-testing-elements/mutation-test-elements.js'

const START = `
const app = document.querySelector('mutation-test-report-app')
const paint = () => { document.body.style.backgroundColor = app.themeBackgroundColor }
app.addEventListener('theme-changed', paint)
app.report = JSON.parse(document.getElementById('report').textContent)
paint()
`

/** One file that needs no network. Its policy lets nothing run or load but these two scripts. */
export function htmlPage(report: object): string {
  const scripts = [readFileSync(createRequire(import.meta.url).resolve(LIBRARY), 'utf8'), START]
  const hashes = scripts.map(
    (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`,
  )
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src ${hashes.join(' ')}`
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Mutation testing</title>
<mutation-test-report-app title-postfix="Mutation testing"></mutation-test-report-app>
<script id="report" type="application/json">${JSON.stringify(report).replaceAll('<', '\\u003c')}</script>
${scripts.map((text) => `<script>${text}</script>`).join('\n')}
</html>
`
}
