import { type Backend, getOrigin, getStats, getWorldTransform, installVehicles } from '@bitphys/core'
import { CHUNK } from '@bitphys/sandbox/open-world/chunks'
import { heightAt, roadAt } from '@bitphys/sandbox/open-world/land'
import openWorld from '@bitphys/sandbox/scenes/open-world'
import { createStage } from '@bitphys/sandbox/stage/stage'
import { getAllEntities, query, removeEntity } from 'bitecs'
import { type BufferGeometry, Mesh } from 'three'

/** Metres to each side of a border that count as on it. */
const BORDER_REACH = 2.5
/** A ball and a box are sent down the road beside the car this often, and are measured once they have settled. */
const TICKS_PER_LAUNCH = 150
const SETTLING_TICKS = 25
const PROPS = {
  ball: { height: 0.4, collider: { shape: { type: 'sphere', radius: 0.4 } } },
  box: { height: 0.25, collider: { shape: { type: 'box', halfExtents: [0.5, 0.25, 0.5] }, friction: 0.02 } },
} as const

/** Changes of vertical speed in a tick, in m/s. */
class Jolts {
  most = 0
  count = 0
  private squares = 0

  add(jolt: number) {
    this.most = Math.max(this.most, Math.abs(jolt))
    this.squares += jolt * jolt
    this.count++
  }

  get rms() {
    return Math.sqrt(this.squares / this.count)
  }
}

/** The sandbox's open world on autopilot, without a page. */
export async function startRoadTrip(backend: Backend) {
  const stage = await createStage(openWorld, { backend, maxBodies: 512, maxEntities: 2048 })
  const { physics, world } = stage
  const { Transform, Collider, Rigidbody } = physics.components
  const { Vehicle, Wheel } = installVehicles(physics)
  const [car] = query(world, [Vehicle])
  const wheels = [...query(world, [Wheel])]
  const names = ['car', 'wheel', 'ball', 'box'] as const
  const jolts = Object.fromEntries(names.map((name) => [name, { border: new Jolts(), middle: new Jolts() }]))
  const geometries = new Set<BufferGeometry>()
  const lastRise = new Map<number, number>()
  const lastHeight = new Map<number, number>()
  let props: [name: string, entity: number][] = []
  let mostAside = 0

  const locate = (entity: number) =>
    getWorldTransform(physics, entity).position.map((part, axis) => part + getOrigin(physics)[axis])

  function note(name: string, entity: number, rise: number, counts: boolean) {
    const [x, , z] = locate(entity)
    const isOnBorder = [x, z].some((at) => CHUNK / 2 - Math.abs(at - Math.round(at / CHUNK) * CHUNK) < BORDER_REACH)
    if (counts) jolts[name][isOnBorder ? 'border' : 'middle'].add(rise - lastRise.get(entity))
    lastRise.set(entity, rise)
  }

  function launch(name: keyof typeof PROPS): [string, number] {
    const { height, collider } = PROPS[name]
    const [, , z] = locate(car)
    const [start, ahead] = [z, z + 0.1].map((z) => [roadAt(z), heightAt(roadAt(z), z) + height, z])
    const linearVelocity = ahead.map((part, axis) => (part - start[axis]) * 200)
    const [x, y, along] = linearVelocity
    const entity = stage.spawn(
      Transform.with({
        position: start.map((part, axis) => part - getOrigin(physics)[axis]),
        rotation: [-y / along / 2, 0, 0, 1],
      }),
      Collider.with({ ...collider, frictionCombine: 'min', collidesWith: ['ground'], layer: 'prop' }),
      Rigidbody.with({
        linearVelocity,
        angularVelocity: name === 'ball' ? [along / height, 0, -x / height] : [0, 0, 0],
      }),
    )
    return [name, entity]
  }

  function frame() {
    const age = physics.ticks % TICKS_PER_LAUNCH
    if (age === 0) {
      for (const [, entity] of props) removeEntity(world, entity)
      props = [launch('ball'), launch('box')]
    }
    stage.frame(1 / 60)
    const isCruising = physics.ticks > 120
    const [x, , z] = locate(car)
    mostAside = Math.max(mostAside, Math.abs(x - roadAt(z)))
    note('car', car, Rigidbody.linearVelocityY[car], isCruising)
    for (const wheel of wheels) {
      const [, height] = locate(wheel)
      note('wheel', wheel, (height - lastHeight.get(wheel)) * 60, isCruising)
      lastHeight.set(wheel, height)
    }
    for (const [name, entity] of props) {
      const [x, , z] = locate(entity)
      // Beside the road the land is rough.
      note(name, entity, Rigidbody.linearVelocityY[entity], age > SETTLING_TICKS && Math.abs(x - roadAt(z)) < 6)
    }
    if (age % 30 === 0) stage.scene.traverse(watchGeometry)
  }

  /** A renderer holds on to a geometry from when it is first drawn until it is disposed. */
  function watchGeometry(object: object) {
    if (!(object instanceof Mesh) || geometries.has(object.geometry)) return
    geometries.add(object.geometry)
    object.geometry.addEventListener('dispose', () => geometries.delete(object.geometry))
  }

  return {
    stage,
    jolts,
    /** The most metres that the car has been from the middle of the road. */
    mostAside: () => mostAside,
    driveTo(metres: number) {
      const giveUpAt = physics.ticks + 10 * metres
      while (locate(car)[2] < metres) {
        if (physics.ticks > giveUpAt) throw new Error(`The car is stuck at ${locate(car)}`)
        frame()
      }
    },
    /** All that could pile up. */
    count() {
      const { bodies, shapes, heapBytes } = getStats(physics)
      const entities = getAllEntities(world).length
      return { entities, bodies, shapes, geometries: geometries.size, heapBytes }
    },
  }
}
