import { raycast } from '@bitphys/core'
import { expect, test } from 'vitest'
import { importLevel, instance, type Override, object, prefab, ref, xyz } from './files.js'
import { backends, load } from './world.js'

const packed = (...numbers: number[]) => Buffer.from(Int32Array.from(numbers).buffer).toString('hex')
/** A ramp that rises along X and faces up, wound clockwise as Unity has it. */
const CORNERS = [xyz(0, 0, 0), xyz(0, 0, 2), xyz(4, 1, 2), xyz(4, 1, 0)]
const LAYOUTS = [
  ['m_Positions', 'm_Faces', 'm_Indexes'],
  ['_vertices', '_quads', '_indices'],
]

async function importRamp([positions, faces, indices]: string[], overrides: Override[] = [], corners = [0, 2, 3]) {
  const script = { [faces]: [{ [indices]: packed(0, 1, 2) }, { [indices]: packed(...corners) }], [positions]: CORNERS }
  const m_Mesh = ref(0)
  const ramp = object(
    10,
    'Ramp',
    {},
    ['MonoBehaviour', script],
    ['MeshCollider', { m_Mesh }],
    ['MeshFilter', { m_Mesh }],
  )
  const level = [instance(100, 3, overrides), instance(200, 3, [[11, 'm_LocalPosition.z', 10]])]
  const { scene, warnings } = await importLevel(level, prefab('Ramp', 3, ramp))
  const { physics } = await load(backends[0], scene)
  const heightAt = (x: number, z: number) => raycast(physics, { origin: [-x, 9, z], direction: [0, -1, 0] })?.point[1]
  return { scene, warnings, heightAt }
}

test.each(LAYOUTS)(
  'a ProBuilder prefab with %s has a mesh to draw and to stand on, which its instances share',
  async (...layout) => {
    const { scene, warnings, heightAt } = await importRamp(layout)
    expect(warnings).toEqual([])
    expect([heightAt(1, 1.5), heightAt(3, 10.5)]).toEqual([expect.closeTo(0.25), expect.closeTo(0.75)])
    expect(scene.shapes).toHaveLength(1)
    expect(scene.geometries).toMatchObject([{ indices: [2, 1, 0, 3, 2, 0] }])
    expect(scene.nodes[1].mesh).toMatchObject({ type: 'inline', geometry: 0 })
  },
)

test.each(LAYOUTS)('an instance with edits to %s and its faces has a mesh of its own', async (...layout) => {
  const [positions, faces, indices] = layout
  const { warnings, heightAt } = await importRamp(layout, [
    [12, `${positions}.Array.size`, 5],
    [12, `${positions}.Array.data[4].x`, 8],
    [12, `${positions}.Array.data[4].y`, 2],
    [12, `${faces}.Array.data[1].${indices}.Array.data[2]`, 4],
  ])
  expect(warnings).toEqual([])
  expect([heightAt(6, 0.5), heightAt(6, 10.5)]).toEqual([expect.closeTo(1.5), undefined])
})

test('faces that name a missing vertex, or are cut short, are told of', async () => {
  expect((await importRamp(LAYOUTS[0], [], [0, 2, 9])).warnings[0]).toMatch(/^Ramp: .*names a vertex/)
  expect((await importRamp(LAYOUTS[0], [], [0, 2])).warnings[0]).toMatch(/^Ramp: .*ProBuilder.*cut short/)
})
