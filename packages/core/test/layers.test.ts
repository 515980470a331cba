import { readdirSync, readFileSync } from 'node:fs'
import { join, posix, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, it } from 'vitest'

const SOURCE = fileURLToPath(new URL('../src', import.meta.url))
/** From the bottom up. A layer may import only itself and those before it. */
const LAYERS = [
  'base',
  'kernel',
  'geometry',
  'backend',
  'state',
  'step',
  'tick',
  'api',
  'features',
  'scene',
  'network',
  'worker',
  'index.ts',
]

const layerOf = (file: string) => file.split('/')[0]

/** Type imports, re-exports and dynamic imports all count. */
function importsOf(file: string, text: string) {
  const specifiers = [...text.matchAll(/(?:from |import[ (])'([^'$]+)'/g)].map(([, specifier]) => specifier)
  return specifiers.map((to) => (to.startsWith('.') ? posix.join(posix.dirname(file), to).replace(/js$/, 'ts') : to))
}

function isAllowed(file: string, target: string) {
  if (target === 'bitecs') return true
  if (target.startsWith('../engine/')) return layerOf(file) === 'kernel'
  if (layerOf(file) === 'features') return target === 'api/index.ts' || layerOf(target) === 'features'
  return LAYERS.slice(0, LAYERS.indexOf(layerOf(file)) + 1).includes(layerOf(target))
}

const wrongImportsOf = (file: string, text: string) => importsOf(file, text).filter((to) => !isAllowed(file, to))

it('has nothing at its top but the layers', () => {
  expect(readdirSync(SOURCE).sort()).toEqual(LAYERS.toSorted())
})

it('imports only downward, and into features only the public API and other features', () => {
  const files = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'))
  const wrong = files.flatMap((file) => {
    const text = readFileSync(join(SOURCE, file), 'utf8')
    return wrongImportsOf(file.replaceAll(sep, '/'), text).map((target) => `${file} imports ${target}`)
  })
  expect(files.length).toBeGreaterThan(100)
  expect(wrong).toEqual([])
})

it.each([
  ['state/space.ts', "import type { A } from '../step/a.js'", 'step/a.ts'],
  ['base/math/a.ts', "export * from '../../geometry/a.js'", 'geometry/a.ts'],
  ['api/a.ts', "await import('../features/damage/index.js')", 'features/damage/index.ts'],
  ['features/damage/a.ts', "import { a } from '../../api/physics.js'", 'api/physics.ts'],
  ['features/damage/a.ts', "import { a } from '../../base/errors.js'", 'base/errors.ts'],
  ['geometry/a.ts', "import { Mesh } from 'three'", 'three'],
])('refuses in %s: %s', (file, text, target) => {
  expect(wrongImportsOf(file, text)).toEqual([target])
})
