import { fileURLToPath } from 'node:url'
import { build, type Rollup } from 'vite'
import { expect, it } from 'vitest'

const CORE = fileURLToPath(new URL('../../src/index.ts', import.meta.url))
const FOLDERS = ['characters', 'damage', 'destructibles', 'step/fields', 'projectiles', 'ragdolls', 'scene', 'vehicles']
const NETWORK_FOLDERS = ['history', 'network']

/** The optional folders that put code into the bundle of a game which imports `name` alone. */
async function findBundled(name: string): Promise<string[]> {
  const game = {
    name: 'game',
    resolveId: (id: string) => (id === 'game' ? id : null),
    load: (id: string) =>
      id === 'game' ? `import { ${name} } from ${JSON.stringify(CORE)}; console.log(${name})` : null,
  }
  const options = { write: false, minify: false, rollupOptions: { input: 'game' } }
  const result = await build({ configFile: false, logLevel: 'silent', plugins: [game], build: options })
  const { modules } = (result as Rollup.RollupOutput).output[0]
  const files = Object.keys(modules).filter((file) => modules[file].renderedLength > 0)
  const isBundled = (folder: string) => files.some((file) => file.match(`/src/(features/|api/)?${folder}/`))
  return [...FOLDERS, ...NETWORK_FOLDERS].filter(isBundled)
}

it('bundles the features with loadScene, and none without it', async () => {
  expect(await findBundled('createPhysics')).toEqual([])
  expect(await findBundled('loadScene')).toEqual(FOLDERS)
})

it('bundles the history and the network code only with the functions that start them', async () => {
  expect(await findBundled('raycast')).toEqual([])
  expect(await findBundled('keepHistory')).toEqual(['history'])
  expect(await findBundled('applyState')).toEqual([...FOLDERS, 'network'])
})
