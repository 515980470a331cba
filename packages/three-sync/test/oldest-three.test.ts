import { readFileSync } from 'node:fs'
import { REVISION } from 'three'
import { describe, expect, it, vi } from 'vitest'

vi.mock('three', () => import('three-oldest'))
vi.mock(
  'three/addons/libs/meshopt_decoder.module.js',
  () => import('three-oldest/addons/libs/meshopt_decoder.module.js'),
)
vi.mock('three/addons/loaders/GLTFLoader.js', () => import('three-oldest/addons/loaders/GLTFLoader.js'))
vi.mock('three/addons/utils/BufferGeometryUtils.js', () => import('three-oldest/addons/utils/BufferGeometryUtils.js'))
vi.mock('three/addons/utils/SkeletonUtils.js', () => import('three-oldest/addons/utils/SkeletonUtils.js'))

const read = (path: string) => readFileSync(new URL(path, import.meta.url), 'utf8')

it('is the lowest version of the peer range', () => {
  expect(JSON.parse(read('../package.json')).peerDependencies.three).toBe(`>=0.${REVISION}.0`)
})

it('has all that the first pages of the manual import', async () => {
  const pages = read('../../../README.md') + read('../../../docs/getting-started.md')
  const names = Array.from(pages.matchAll(/import \{ (.*) \} from 'three'/g), ([, list]) => list.split(', ')).flat()
  expect(names).toContain('WebGLRenderer')
  expect(Object.keys(await import('three-oldest'))).toEqual(expect.arrayContaining(names))
})

for (const [file, load] of Object.entries(import.meta.glob(['./*.test.ts', '!./oldest-three.test.ts']))) {
  describe(`${file} on three.js r${REVISION}`, async () => {
    await load()
  })
}
