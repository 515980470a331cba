import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { cpus } from 'node:os'

// Each file in suites/ exports `run`. `pnpm bench` runs them all, and `pnpm bench frame shots` just those.
const folder = new URL('suites/', import.meta.url)
const suites = readdirSync(folder).map((file) => file.replace(/\.ts$/, ''))
const wanted = process.argv.length > 2 ? process.argv.slice(2) : suites
const unknown = wanted.filter((name) => !suites.includes(name))
if (unknown.length > 0) {
  console.error(`No benchmark is called ${unknown.join(' or ')}. There are: ${suites.join(', ')}`)
  process.exit(2)
}

if (wanted.length === 1) {
  console.log(`\n# ${wanted[0]}: Node ${process.versions.node} on ${cpus().length} × ${cpus()[0].model}`)
  const suite: { run(): Promise<void> } = await import(new URL(`${wanted[0]}.ts`, folder).href)
  await suite.run()
} else {
  // A process for each, so that none meets another's compiled code or garbage.
  for (const name of wanted) {
    const { status } = spawnSync(process.execPath, [...process.execArgv, process.argv[1], name], { stdio: 'inherit' })
    if (status !== 0) process.exitCode = 1
  }
}
