import { readFileSync } from 'node:fs'
import { loadScene, PhysicsError, SCENE_LIMITS, type SceneNode, saveScene } from '@bitphys/core'
import { getAllEntities, getComponent } from 'bitecs'
import { describe, expect, it } from 'vitest'
import { backends, createContext, seededRandom } from '../context.js'
import { fitsSchema, schema } from './saved-game.js'
import { FIXTURES, installEverything, readFixture, sceneOf } from './scene-fixture.js'

const [backend] = backends

const withComponents = (components: object) =>
  sceneOf([{ name: 'Level' }, { name: 'Door', parent: 0, components }] as SceneNode[])
const withNode = (node: object) => sceneOf([node])
const withState = (components: object, state: object) => sceneOf([{ name: 'Door', components, state }] as SceneNode[])
const withTables = (tables: object) => sceneOf([{}, {}], tables)

/** The title, the file, and what the error says. */
type BadFile = [string, unknown, string]

const MALFORMED: BadFile[] = [
  ['text', '{}', 'scene must be an object, such as JSON.parse gives'],
  ['a glTF', { asset: {}, nodes: [] }, "scene.format must be 'bitphys-scene'"],
  [
    'a newer version',
    withTables({ version: 2, lights: [] }),
    'scene.version is 2, but this bitphys reads up to version 1',
  ],
  ['no nodes', withTables({ nodes: undefined }), 'scene.nodes is required'],
  ['a stray key', withNode({ position: [0, 0, 0] }), "scene.nodes[0]: node has no setting 'position'"],
  ['a __proto__ key', withNode(JSON.parse('{"__proto__":{}}')), "node has no setting '__proto__'"],
  ['a long name', withNode({ name: 'x'.repeat(4097) }), 'has 4097 characters, but the limit is 4096'],
  [
    'a bad setting',
    withComponents({ Collider: { friction: -1 } }),
    "nodes[1] at 'Level/Door': Collider.friction must be",
  ],
  ['a misspelt setting', withComponents({ Health: { maximum: 1 } }), "Health has no setting 'maximum'"],
  ['a shape in place', withComponents({ Collider: { shape: { type: 'sphere' } } }), 'must be the index of a shape'],
  ['a scale of zero', withComponents({ Transform: { scale: [1, 0, 1] } }), 'Transform.scale must be'],
  ['an infinite mass', withComponents({ Rigidbody: { mass: 'Infinity' } }), 'Rigidbody.mass must be'],
  ['a joint with no body', withComponents({ Joint: { type: 'fixed' } }), 'Joint.a is required'],
  ['a bad shape', withTables({ shapes: [{ type: 'sphere', radius: 0 }] }), 'scene.shapes[0].radius must be'],
  ['a bad mesh', withNode({ mesh: { type: 'primitive', primitive: 'cone' } }), 'mesh.primitive must be one of'],
  ['bad gravity', withTables({ settings: { gravity: -9.81 } }), 'scene.settings.gravity must be'],
  [
    'a bad state',
    withState({ Rigidbody: {} }, { Rigidbody: { asleep: 1 } }),
    "at 'Door': state.Rigidbody.asleep must be",
  ],
  ['a misspelt state', withState({ Health: {} }, { Health: { dead: true } }), "state.Health has no setting 'dead'"],
  ['a contact with no end', withTables({ contacts: [{ a: 0 }] }), 'scene.contacts[0].b is required'],
  ['a bad blow', withTables({ blows: [{ a: 0, age: -1 }] }), 'scene.blows[0].age must be'],
  ['a pair of one', withTables({ ignoredPairs: [[1, 1]] }), 'ignoredPairs[0] must be the indices of two different'],
]

/** What no schema can see. */
const INCONSISTENT: BadFile[] = [
  [
    'a cycle',
    sceneOf([{}, { parent: 2 }, { parent: 1 }]),
    'nodes[1]: node.parent must be the index of an earlier node',
  ],
  ['a missing shape', withComponents({ Collider: { shape: 1 } }), 'the index of a shape, from 0 to 0, but is 1'],
  ['a missing body', withComponents({ Joint: { type: 'fixed', a: 2 } }), 'Joint.a must be the index of a node'],
  [
    'a joint on its own node',
    withComponents({ Joint: { type: 'fixed', a: 1 } }),
    "at 'Level/Door': Joint.a must be another",
  ],
  [
    'a missing ragdoll',
    withComponents({ Ragdoll: { definition: 0 } }),
    'the index of a ragdoll, of which there is none',
  ],
  ['a stray state', withState({}, { Health: {} }), "at 'Door': state has 'Health', but the node has no such component"],
  [
    'a missing victim',
    withState({ Hitbox: {} }, { Hitbox: { hurt: [1] } }),
    'state.Hitbox.hurt[0] must be the index of a node',
  ],
  [
    'too deep a crouch',
    withState({ Character: {} }, { Character: { crouchHeight: 0.1 } }),
    "at 'Door': state.Character.crouchHeight must be",
  ],
  [
    'a contact of no collider',
    withTables({ contacts: [{ a: 0, b: 1 }] }),
    'contacts[0].a must have a Collider, but scene.nodes[0]',
  ],
  ['a contact with itself', withTables({ contacts: [{ a: 1, b: 1 }] }), 'scene.contacts[0] names one node twice'],
  ['an unknown component', withComponents({ constructor: {} }), "there is no component 'constructor'"],
  [
    'a compound in itself',
    withTables({ shapes: [{ type: 'compound', children: [{ shape: 0 }] }] }),
    'an earlier shape',
  ],
  ['a missing vertex', withTables({ geometries: [{ vertices: [0, 0, 0], indices: [0, 0, 1] }] }), 'indices[2] must be'],
  [
    'too few normals',
    withTables({ geometries: [{ vertices: [0, 0, 0], indices: [], normals: [] }] }),
    'for each vertex',
  ],
]

const chain = (length: number) => sceneOf(Array.from({ length }, (_, node) => (node ? { parent: node - 1 } : {})))
const doubling = (_: unknown, shape: number) => ({ type: 'compound', children: [{ shape }, { shape }] })

const EXCESSIVE: BadFile[] = [
  ['nodes', sceneOf(Array(SCENE_LIMITS.nodes + 1)), 'scene.nodes has 1000001 entries, but the limit is 1000000'],
  ['entities', sceneOf(Array(5000)), 'The scene has 5000 nodes, but maxEntities is 4096'],
  ['levels', chain(SCENE_LIMITS.depth + 1), 'has 257 levels, but the limit is 256'],
  ['levels of data', withNode({ data: JSON.parse(`${'['.repeat(50_000)}${']'.repeat(50_000)}`) }), 'the limit is 128'],
  ['parts', withTables({ shapes: [{ type: 'sphere', radius: 1 }, ...Array.from(Array(30), doubling)] }), 'is 16384'],
  [
    'layers',
    sceneOf(Array.from(Array(300), (_, i) => ({ components: { Collider: { layer: `${i}` } } }))),
    'layers a world',
  ],
]

/** Each place in a JSON value, as its holder and its key. */
function placesIn(value: unknown): [Record<string, unknown>, string][] {
  if (typeof value !== 'object' || value === null) return []
  const holder = value as Record<string, unknown>
  return Object.keys(holder).flatMap((key) => [[holder, key] as [typeof holder, string], ...placesIn(holder[key])])
}

describe('a scene file', () => {
  it('is refused whole, with the place and the cause', async () => {
    const { physics, world } = await createContext(backend)
    for (const [title, scene, message] of [...MALFORMED, ...INCONSISTENT, ...EXCESSIVE]) {
      expect(() => loadScene(physics, scene), title).toThrow(message)
      expect(() => loadScene(physics, scene), title).toThrow(PhysicsError)
      expect(getAllEntities(world), title).toEqual([])
    }
    // The refused files have used up no layers.
    expect(loadScene(physics, readFixture()).entities.length).toBe(readFixture().nodes.length)
    expect(loadScene(physics, chain(SCENE_LIMITS.depth)).roots.length).toBe(1)
  })

  it('leaves nothing, and changes no setting, if onNode throws', async () => {
    const { physics, run } = await createContext(backend)
    const before = saveScene(physics)
    const onNode = (_: number, { name }: SceneNode) => expect(name).not.toBe('Lid')
    expect(() => loadScene(physics, readFixture(), { onNode, applySettings: true })).toThrow('Lid')
    run(1)
    expect(saveScene(physics)).toEqual(before)
  })

  it('loads or is refused, however it is damaged', async () => {
    const errors: unknown[] = []
    const { physics, world } = await createContext(backend, { onError: (error) => errors.push(error) })
    const random = seededRandom(8)
    const pick = <T>(list: T[]) => list[Math.floor(random() * list.length)]
    const odd = [null, true, 0, 1, -1, 2, 7, 0.5, 1e-30, 1e9, 1e15, 1e300, '', '__proto__', 'Infinity', [], [[]], {}]
    const rounds = Number(process.env.BITPHYS_SCENE_MUTATIONS ?? 400)
    let refused = 0
    for (let round = 0; round < rounds; round++) {
      const scene = readFixture(round % 4 < 2 ? 'version-1' : 'version-1-saved-game')
      const places = placesIn(scene)
      for (let changes = 1 + (round % 2); changes > 0; changes--) {
        const [[holder, key], [source, sourceKey]] = [pick(places), pick(places)]
        const choice = random()
        if (choice < 0.15) delete holder[key]
        else if (choice < 0.2) holder[sourceKey] = structuredClone(holder[key])
        else holder[key] = structuredClone(choice < 0.4 ? source[sourceKey] : pick(odd))
      }
      const file = JSON.parse(JSON.stringify(scene))
      try {
        const level = loadScene(physics, file)
        expect(fitsSchema(file), JSON.stringify(fitsSchema.errors)).toBe(true)
        physics.tick()
        const saved = saveScene(physics)
        expect(fitsSchema(saved), JSON.stringify(fitsSchema.errors)).toBe(true)
        level.unload()
      } catch (thrown) {
        if (!(thrown instanceof PhysicsError) || thrown.code === 'callback-failed') throw thrown
        refused++
      }
      expect(getAllEntities(world), `round ${round}`).toEqual([])
    }
    expect(errors.filter((error) => !(error instanceof PhysicsError) || error.cause)).toEqual([])
    expect(Math.min(refused, rounds - refused)).toBeGreaterThan(rounds / 10)
  }, 600_000)

  it('of version 1 keeps its meaning where it leaves a setting out', async () => {
    const { physics, world } = await createContext(backend)
    const stores = installEverything(physics)
    const names = Object.keys(schema.definitions.node.properties.components.properties)
    const bare = sceneOf(names.map((name) => ({ components: { [name]: {} } })))
    const { entities } = loadScene(physics, bare)
    const defaults = Object.fromEntries(
      names.map((name, node) => [name, getComponent(world, entities[node], stores[name])]),
    )
    // If a default of the library changes, its codec must go on giving this one to files of version 1.
    const recorded = new URL('../../../packages/core/test/scene/version-1-defaults.json', import.meta.url)
    expect(defaults).toMatchObject(JSON.parse(readFileSync(recorded, 'utf8')))
    const saved = saveScene(physics).nodes.map((node, index) => node.components?.[names[index]] ?? {})
    expect(saved).toEqual(names.map(() => ({})))
  })
})

describe('the JSON Schema', () => {
  it('takes the fixtures, and refuses malformed files', () => {
    for (const name of FIXTURES) expect(fitsSchema(readFixture(name)), JSON.stringify(fitsSchema.errors)).toBe(true)
    for (const [title, scene] of MALFORMED) expect(fitsSchema(scene), title).toBe(false)
  })

  it('has every component, with every setting that it takes', async () => {
    const { physics } = await createContext(backend)
    const listed = (scene: unknown) => {
      try {
        loadScene(physics, scene)
      } catch (error) {
        const list = String(error).split(/it takes |use one of /)[1]
        return list.split(', ').filter((name) => !/^(none|onHit|predicate|added|persisted|removed)$/.test(name))
      }
      return []
    }
    const names = Object.keys(schema.definitions.node.properties.components.properties)
    expect(names.toSorted()).toEqual(listed(withComponents({ '?': {} })).sort())
    for (const name of names) {
      const settings = listed(withComponents({ [name]: { '?': 0 } }))
      // A fluid's height is a function.
      const stored = settings.filter((setting) => `${name}.${setting}` !== 'Fluid.height')
      expect(Object.keys(schema.definitions[name].properties).sort(), name).toEqual(stored.sort())
    }
  })

  it('has no field that the fixtures leave out', () => {
    const used = new Map<object, Set<string>>()
    // biome-ignore lint/suspicious/noExplicitAny: a schema and what it describes have any form
    function visit(part: any, value: any): void {
      if (part.$ref) visit(schema.definitions[part.$ref.split('/')[2]], value)
      for (const choice of part.anyOf ?? []) visit(choice, value)
      for (const choice of part.oneOf ?? []) if (choice.properties.type.const === value.type) visit(choice, value)
      if (part.items && Array.isArray(value)) for (const item of value) visit(part.items, item)
      if (part.additionalProperties) for (const key in value) visit(part.additionalProperties, value[key])
      if (!part.properties || typeof value !== 'object' || value === null) return
      used.set(part, new Set([...(used.get(part) ?? []), ...Object.keys(value)]))
      for (const key in value) visit(part.properties[key] ?? {}, value[key])
    }
    for (const name of FIXTURES) visit(schema, readFixture(name))
    const described = placesIn({ schema }).flatMap(([holder, key]) => (key === 'properties' ? [holder] : []))
    const missing = described.flatMap((part) =>
      Object.keys(part.properties as object).filter((key) => !used.get(part)?.has(key)),
    )
    expect(missing).toEqual([])
  })
})
