import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const PACKAGES = readdirSync(join(ROOT, 'packages'))

export const tool = (name: string) => join(ROOT, 'node_modules/.bin', name)

/** Runs a program as a user would, without the test runner's settings, and returns what it printed. */
export async function run(cwd: string, program: string, ...parameters: string[]) {
  const { NODE_ENV: _, NODE_PATH: __, ...env } = process.env
  try {
    return await promisify(execFile)(program, parameters, { cwd, env, maxBuffer: 2 ** 26 })
  } catch (error) {
    throw new Error(`${program} ${parameters.join(' ')} failed:\n${error.stdout}${error.stderr}`)
  }
}

/** The README files and the manual, as paths from the root. */
export function listDocs() {
  const pages = readdirSync(join(ROOT, 'docs')).filter((file) => file.endsWith('.md'))
  return ['README.md', ...pages.map((page) => `docs/${page}`), ...PACKAGES.map((name) => `packages/${name}/README.md`)]
}

/** The samples of a Markdown file that are in one language. */
export function readSamples(doc: string, language = 'ts') {
  const block = new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, 'gms')
  return [...readFileSync(join(ROOT, doc), 'utf8').matchAll(block)].map((match) => match[1])
}
