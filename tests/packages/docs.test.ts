import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { createPhysics } from '@bitphys/core'
import { joltBackend } from '@bitphys/jolt-backend'
import { createThreeSync } from '@bitphys/three-sync'
import { createWorld } from 'bitecs'
import { createElement } from 'react'
import { Scene } from 'three'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { mount, until } from '../../packages/react/test/canvas.js'
import { listDocs, ROOT, readSamples, run, tool } from './workspace.js'

/** Inside the workspace, so that the packages resolve. Git ignores it. */
const FOLDER = join(ROOT, 'tests/packages/.samples')

/** What a sample may use without declaring it. */
const GLOBALS = `declare const world: import('bitecs').World
declare const physics: import('@bitphys/core').Physics
declare const view: import('@bitphys/three-sync').ThreeSync
declare const scene: import('three').Scene
`

const samples = listDocs().flatMap((doc) =>
  readSamples(doc).map((code, index) => ({ code, name: `${doc.replaceAll(/\W/g, '-')}-${index + 1}` })),
)

const reactSamples = listDocs().flatMap((doc) =>
  readSamples(doc, 'tsx').map((code, index) => ({ code, name: `${doc.replaceAll(/\W/g, '-')}-react-${index + 1}` })),
)

/** One that declares nothing of the game's, and needs neither a page nor files, can run as it stands. */
const runnable = samples.filter(
  ({ code }) => !/^declare |\b(document|fetch|innerWidth|load\w*Async|node:|\/node')/m.test(code),
)

beforeAll(() => {
  rmSync(FOLDER, { recursive: true, force: true })
  mkdirSync(FOLDER)
  for (const { code, name } of samples) writeFileSync(join(FOLDER, `${name}.ts`), `${code}\nexport {}\n`)
  for (const { code, name } of reactSamples) writeFileSync(join(FOLDER, `${name}.tsx`), code)
  writeFileSync(join(FOLDER, 'globals.d.ts'), GLOBALS)
  const compilerOptions = { noUnusedLocals: false, noUnusedParameters: false, declaration: false }
  writeFileSync(
    join(FOLDER, 'tsconfig.json'),
    JSON.stringify({ extends: join(ROOT, 'tsconfig.json'), compilerOptions, include: ['*', '../types.check.ts'] }),
  )
})

afterAll(() => rmSync(FOLDER, { recursive: true, force: true }))

test('every sample type-checks, and the types refuse what types.check.ts expects them to', async () => {
  expect(samples.length).toBeGreaterThan(20)
  await run(ROOT, tool('tsc'), '-p', FOLDER)
})

test.each(runnable)('$name runs', async ({ name }) => {
  const world = createWorld()
  const physics = await createPhysics(world, { backend: joltBackend(), maxBodies: 256, maxEntities: 1024 })
  const makesItsOwn = samples.some((sample) => sample.name === name && sample.code.includes('createPhysics(world'))
  Object.assign(globalThis, {
    world: makesItsOwn ? createWorld() : world,
    physics,
    view: createThreeSync(physics),
    scene: new Scene(),
  })
  vi.spyOn(console, 'log').mockImplementation(() => {})
  await expect(import(join(FOLDER, `${name}.ts`))).resolves.toBeDefined()
  physics.tick()
  physics.dispose()
})

// A default export is a component that needs neither props nor a page.
test.each(reactSamples.filter(({ code }) => code.includes('export default')))('$name renders', async ({ name }) => {
  const { default: Sample } = await import(join(FOLDER, `${name}.tsx`))
  const canvas = await mount(createElement('group', { name }, createElement(Sample)))
  await until(() => canvas.shows(name) && canvas.scene.getObjectByName(name).children.length > 0)
  canvas.frames(10)
  expect([canvas.errors, canvas.physics.ticks > 0]).toEqual([[], true])
})

test.each(listDocs())('the links of %s lead somewhere', (doc) => {
  const links = [...readFileSync(join(ROOT, doc), 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(ROOT, dirname(doc), path) : join(ROOT, doc)
    if (!existsSync(target)) return true
    const headings = anchor ? [...readFileSync(target, 'utf8').matchAll(/^#+ (.*)$/gm)] : []
    return (
      anchor &&
      !headings.some(
        ([, title]) =>
          title
            .toLowerCase()
            .replaceAll(/[^\w -]/g, '')
            .replaceAll(' ', '-') === anchor,
      )
    )
  })
  expect(broken.map(([link]) => link)).toEqual([])
})
