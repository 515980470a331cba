import { installCharacters, raycast, type SceneFile, saveScene } from '@bitphys/core'
import { addEntity } from 'bitecs'
import { Raycaster, Vector3 } from 'three'
import { expect, test } from 'vitest'
import { bindScene, createThreeSync } from '../../../three-sync/src/index.js'
import { ImportError, type UnityOptions } from '../../src/index.js'
import { binaryFile, float, int, pointer, type Typed, vector } from './binary.js'
import { document, guidOf, importLevel, meta, object, prefab, ref, unityFile, xyz } from './files.js'
import { backends, expectNear, load, onEachBackend, seededRandom, turn } from './world.js'

const CELLS = 32
const CELL = [2, 0.5]
const HEIGHT = 40
const CORNER = [100, -3, 7]
const DATA_ID = 15600000

type Grid<T> = (x: number, z: number) => T
const rough: Grid<number> = (x, z) => 300 * x + 100 * z + 900 * ((x * x + 3 * z * x + z) % 5)
const noHoles: Grid<boolean> = () => false
const cave: Grid<boolean> = (x, z) => (x >= 3 && x < 6 && z === 20) || (x >= 24 && z < 8) || (x === 17 && z === 9)

const samplesOf = (sample: Grid<number>) =>
  Int16Array.from({ length: (CELLS + 1) ** 2 }, (_, at) => sample(at % (CELLS + 1), Math.floor(at / (CELLS + 1))))
const maskOf = (isHole: Grid<boolean>) =>
  Uint8Array.from({ length: isHole === noHoles ? 0 : CELLS ** 2 }, (_, at) =>
    isHole(at % CELLS, Math.floor(at / CELLS)) ? 0 : 255,
  )

function terrainData(format: number, sample = rough, isHole = noHoles, trees: Typed[] = []) {
  const size: Record<string, Typed> =
    format >= 21
      ? { m_Holes: ['vector', maskOf(isHole)], m_Resolution: int(CELLS + 1) }
      : { m_Width: int(CELLS + 1), m_Height: int(CELLS + 1) }
  const m_TreePrototypes: Typed = ['vector', [['TreePrototype', { prefab: pointer(10, 1) }]]]
  const fields: Record<string, Typed> = {
    m_Name: ['string', 'Hills'],
    m_DetailDatabase: ['DetailDatabase', { m_TreeInstances: ['vector', trees], m_TreePrototypes }],
    m_Heightmap: [
      'Heightmap',
      { m_Heights: ['vector', samplesOf(sample)], ...size, m_Scale: vector(CELL[0], HEIGHT, CELL[1]) },
    ],
  }
  return binaryFile(format, { [DATA_ID]: ['TerrainData', fields] }, [guidOf(71)])
}

function textData(sample: Grid<number>, isHole: Grid<boolean>, changes = {}) {
  const [m_Heights, m_Holes] = [samplesOf(sample), maskOf(isHole)].map(({ buffer }) =>
    Buffer.from(buffer).toString('hex'),
  )
  const m_Heightmap = {
    m_Heights,
    m_Holes,
    m_Resolution: CELLS + 1,
    m_Scale: xyz(CELL[0], HEIGHT, CELL[1]),
    ...changes,
  }
  return unityFile(document('TerrainData', DATA_ID, { m_Heightmap }))
}

/** Its object is turned and scaled, which Unity's terrain ignores. */
function importTerrain(data: Uint8Array | string, files = {}, collider = {}, options?: UnityOptions) {
  const m_TerrainData = ref(DATA_ID, 5)
  const place = { position: CORNER, rotation: turn([0, 1, 0], 1), scale: [2, 3, 4] }
  const level = [
    object(10, 'Land', place, ['TerrainCollider', { m_TerrainData, ...collider }], ['Terrain', { m_TerrainData }]),
  ]
  return importLevel(level, { 'Assets/Hills.asset': data, 'Assets/Hills.asset.meta': meta(5), ...files }, options)
}

/** Unity cuts a cell from its lowest X and Z to its highest. */
function heightInUnity(sample: Grid<number>, x: number, z: number) {
  const [column, row, u, v] = [Math.floor(x), Math.floor(z), x % 1, z % 1]
  const [first, last] = [sample(column, row), sample(column + 1, row + 1)]
  const middle = u > v ? sample(column + 1, row) : sample(column, row + 1)
  return CORNER[1] + ((first + (middle - first) * Math.max(u, v) + (last - middle) * Math.min(u, v)) * HEIGHT) / 32766
}

/** A place given in cells, in the scene. */
function inScene(x: number, y: number, z: number, mirror = 'x') {
  const sign = mirror === 'x' ? -1 : 1
  return [sign * (CORNER[0] + x * CELL[0]), y, -sign * (CORNER[2] + z * CELL[1])]
}

async function expectGround(scene: SceneFile, isHole: Grid<boolean>, mirror = 'x') {
  const { physics, level } = await load(backends[0], scene)
  const view = createThreeSync(physics)
  const { object: drawn, unmatched } = bindScene(view, level)
  physics.update(1 / 60)
  view.update()
  drawn.updateMatrixWorld(true)
  expect(unmatched).toEqual([])
  const random = seededRandom(1)
  for (let cell = 0; cell < CELLS ** 2; cell += isHole === noHoles ? 17 : 1) {
    const [x, z] = [cell % CELLS, Math.floor(cell / CELLS)].map((start) => start + 0.01 + 0.98 * random())
    const origin = inScene(x, 100, z, mirror)
    const expected = isHole(Math.floor(x), Math.floor(z)) ? undefined : expect.closeTo(heightInUnity(rough, x, z), 3)
    expect(raycast(physics, { origin, direction: [0, -1, 0] })?.point[1]).toEqual(expected)
    if (cell % 17 > 0) continue
    expect(new Raycaster(new Vector3(...origin), new Vector3(0, -1, 0)).intersectObject(drawn)[0]?.point.y).toEqual(
      expected,
    )
  }
  return physics
}

test.each([9, 14, 15, 17, 19, 21, 22])(
  "a terrain in binary format %d is one heightfield with Unity's triangles",
  async (format) => {
    const { scene, node, warnings } = await importTerrain(terrainData(format))
    expect(warnings).toEqual([])
    expect(node('TerrainCollider').shape).toMatchObject({ type: 'heightfield', columns: 33, rows: 33 })
    await expectGround(scene, noHoles)
  },
)

test.each([
  ['binary', 'x', terrainData(22, rough, cave)],
  ['text', 'z', textData(rough, cave)],
] as const)('a %s terrain mirrored in %s lacks exactly its holes, also once saved', async (_, mirror, data) => {
  const { scene } = await importTerrain(data, {}, {}, { mirror })
  await expectGround(saveScene(await expectGround(scene, cave, mirror)), cave, mirror)
})

onEachBackend('a terrain with holes', (backend) => {
  test('lets a ball fall through a hole, and one roll and a character walk over its seams', async () => {
    const { scene } = await importTerrain(terrainData(22, () => 0, cave))
    const { physics, run } = await load(backend, scene)
    const { Transform, Collider, Rigidbody } = physics.components
    const ball = (position: number[], speed: number) =>
      addEntity(
        physics.world,
        Transform.with({ position }),
        Collider.with({ shape: { type: 'sphere', radius: 0.2 } }),
        Rigidbody.with({
          linearVelocity: [-speed, 0, 0],
          angularVelocity: [0, 0, speed / 0.2],
          linearDamping: 0,
          angularDamping: 0,
        }),
      )
    const [falling, rolling] = [ball(inScene(17.5, -2, 9.5), 0), ball(inScene(1, -2.8, 12.3), 8)]
    const { Character } = installCharacters(physics)
    const walker = addEntity(physics.world, Transform.with({ position: inScene(1, -3, 17.5) }), Character.with({}))
    Character.moveX[walker] = -8
    for (let step = 0; step < 120; step++) {
      run(1 / 20)
      expectNear([Transform.positionY[rolling], Transform.positionY[walker]], [-2.8, -3], 0.005)
    }
    expect(Transform.positionY[falling]).toBeLessThan(-20)
    expectNear(Rigidbody.linearVelocityX[rolling], -8, 0.05)
    expect(Transform.positionX[walker]).toBeLessThan(inScene(22, 0, 0)[0])
  })
})

test("trees have their prefab's colliders, at their own size, unless the terrain turns that off", async () => {
  const treeAt = (x: number, z: number, width: number, height: number): Typed => [
    'TreeInstance',
    { position: vector(x / CELLS, 0, z / CELLS), widthScale: float(width), heightScale: float(height), index: int(0) },
  ]
  const forest = Array.from({ length: 150 }, (_, at) =>
    treeAt(1 + (at % 30), 1 + 6 * Math.floor(at / 30), 1 + at / 300, 2 - at / 150),
  )
  const trunk = { m_Radius: 0.25, m_Height: 3, m_Center: xyz(0, 1.5, 0) }
  const files = prefab(
    'Pine',
    71,
    object(10, 'Pine', { position: [50, 50, 50], scale: [2, 2, 2] }, ['CapsuleCollider', trunk]),
  )
  const data = terrainData(22, () => 0, noHoles, forest)
  const { scene, warnings } = await importTerrain(data, files)
  expect(warnings).toEqual([])
  const { physics } = await load(backends[0], scene)
  for (let at = 0; at < forest.length; at++) {
    const [x, , z] = inScene(1 + (at % 30), 0, 1 + 6 * Math.floor(at / 30))
    expect(raycast(physics, { origin: [x, 50, z], direction: [0, -1, 0] })?.point[1]).toBeCloseTo(
      -3 + 6 * (2 - at / 150),
      3,
    )
    expect(raycast(physics, { origin: [x, -1, z + 1], direction: [0, 0, -1] })?.distance).toBeCloseTo(0.5 - at / 600, 3)
  }
  expect((await importTerrain(data, files, { m_EnableTreeColliders: 0 })).scene.nodes).toHaveLength(2)
  expect((await importTerrain(data)).warnings).toEqual([
    expect.stringMatching(/^Land: Some of its trees .*not in the project/),
  ])
})

test('a TerrainData that is cut off, of an unknown format or of the wrong size is named', async () => {
  const whole = terrainData(22)
  const future = Buffer.from(whole).fill(99, 11, 12)
  const cases: [Uint8Array | string, RegExp][] = [
    [whole.subarray(0, 20), /is cut off/],
    [whole.subarray(0, whole.length - 11), /is cut off.*\.gitattributes/],
    [future, /format 99/],
    [textData(rough, noHoles, { m_Resolution: 1e9 }), /has 1089 heights/],
    [textData(rough, noHoles, { m_Holes: 'ff00' }), /mask of 2/],
  ]
  for (const [data, message] of cases) {
    const { warnings } = await importTerrain(data)
    expect(warnings).toEqual([expect.stringMatching(/^Land: Its TerrainCollider is left out.*Hills\.asset/)])
    expect(warnings[0]).toMatch(message)
  }
})

test('a damaged binary file gives a scene or an ImportError', async () => {
  const random = seededRandom(2)
  for (let trial = 0; trial < 200; trial++) {
    const data = terrainData(trial % 2 ? 22 : 9)
    for (let flips = 0; flips < 2; flips++) data[Math.floor(random() * (data.length - 2000))] = random() * 256
    const result = await importTerrain(data).catch((error) => error)
    if (!(result instanceof ImportError)) expect(result.scene?.nodes[0].name, String(result)).toBe('Land')
  }
})

test.each([9, 15, 22])('a scene in binary format %d is read as its text is', async (format) => {
  const m_GameObject = pointer(1)
  const components = [2, 3].map((id): Typed => ['pair', { first: int(4), second: pointer(id) }])
  const level = binaryFile(format, {
    1: ['GameObject', { m_Component: ['vector', components], m_Name: ['string', 'Café'], m_IsActive: ['bool', 1] }],
    2: ['Transform', { m_GameObject, m_LocalPosition: vector(0.1, -2, 3), m_Father: pointer(0) }],
    3: [
      'BoxCollider',
      { m_GameObject, m_IsTrigger: ['bool', 1], m_Size: vector(1, 2, 0.3), m_Center: vector(0, 0, 0) },
    ],
  })
  const box = { m_IsTrigger: 1, m_Size: xyz(1, 2, 0.3) }
  const text = await importLevel([object(1, 'Café', { position: [0.1, -2, 3] }, ['BoxCollider', box])])
  expect((await importLevel(level)).scene).toEqual(text.scene)
})
