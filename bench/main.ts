import { readdirSync } from 'node:fs'
import { cpus } from 'node:os'

// Each file in suites/ exports `run`. `pnpm bench` runs them all, and `pnpm bench frame shots` just those.
const folder = new URL('suites/', import.meta.url)
const suites = readdirSync(folder).map((file) => file.replace(/\.ts$/, ''))
const wanted = process.argv.slice(2)
const unknown = wanted.filter((name) => !suites.includes(name))
if (unknown.length > 0) {
  console.error(`No benchmark is called ${unknown.join(' or ')}. There are: ${suites.join(', ')}`)
  process.exit(2)
}

console.log(`Node ${process.versions.node} on ${cpus().length} × ${cpus()[0].model}`)
for (const name of wanted.length > 0 ? wanted : suites) {
  const suite: { run(): Promise<void> } = await import(new URL(`${name}.ts`, folder).href)
  await suite.run()
}
