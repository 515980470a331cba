import { applyState, captureState, loadScene, setNetworkId, shatter } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { BoxGeometry, Group, Mesh, type Object3D } from 'three'
import { describe, expect, it } from 'vitest'
import { bindScene, destructibleFromObject } from '../src/index.js'
import { BALL, createScene } from './setup.js'

type Context = Awaited<ReturnType<typeof createScene>>

/** Each makes a whole with two pieces, and returns their entities and their objects. */
const BUILDERS: Record<string, (context: Context) => { entities: readonly number[]; objects: Object3D[] }> = {
  destructibleFromObject({ view }) {
    const whole = new Mesh(new BoxGeometry())
    const halves = [-0.25, 0.25].map((x) => new Mesh(new BoxGeometry(0.5, 1, 1)).translateX(x))
    const { entity, pieces } = destructibleFromObject(view, new Group().add(whole, ...halves), { whole })
    return { entities: [entity, ...pieces], objects: [whole, ...halves] }
  },
  bindScene({ physics, view }) {
    const node = (components: object, parent?: number) => ({
      parent,
      mesh: { type: 'primitive', primitive: 'cube' },
      components: { Collider: { shape: 0, enabled: parent === undefined }, ...components },
    })
    const nodes = [node({ Destructible: {} }), node({ Rigidbody: {} }, 0), node({ Rigidbody: {} }, 0)]
    const level = loadScene(physics, { format: 'bitphys-scene', version: 1, shapes: [BALL], nodes })
    const { objects } = bindScene(view, level)
    return { entities: level.entities, objects: level.entities.flatMap((entity) => objects.get(entity) ?? []) }
  },
}

describe.each(Object.keys(BUILDERS))('a destructible from %s', (name) => {
  it('is drawn whole or in pieces as a network state has it', async () => {
    const [server, client] = [await createScene(), await createScene()]
    const [own, twin] = [server, client].map((context) => {
      const built = BUILDERS[name](context)
      for (const [id, entity] of built.entities.entries()) setNetworkId(context.physics, entity, id)
      return built
    })
    const intact = captureState(server.physics)
    shatter(server.physics, own.entities[0])
    const broken = captureState(server.physics)
    removeEntity(server.world, own.entities[0])
    const cleared = captureState(server.physics)
    const after = (state: typeof intact) => {
      applyState(client.physics, state)
      client.frames()
      return twin.objects.map((object) => Number(object.visible && object.parent !== null)).join('')
    }
    shatter(client.physics, twin.entities[0])
    expect([intact, broken, broken, intact, cleared].map(after)).toEqual(['100', '011', '011', '100', '011'])
  })
})
