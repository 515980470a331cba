import { math, type Shape } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { box, capsule, createContext, cylinder, onEachBackend, sphere } from '../context.js'

const CELL = 2
/** Metres across a chunk, and across all of them. */
const CHUNK = 8
const SIZE = 64

const LANDS = {
  hills: (x: number, z: number) => 3.37 + 1.5 * math.sin(z / 37 + 4.4) + 0.8 * math.sin(x / 29 + z / 71),
  humps: (x: number, z: number) => 3.37 + 0.5 * math.sin(z / 7 + 0.4) + 0.3 * math.sin(x / 5 + z / 11),
}
type Body = [name: string, shape: Shape, height: number]
const BODIES: Body[] = [
  ['ball', sphere(0.4), 0.4],
  ['barrel', cylinder(0.4, 0.4), 0.4],
  ['log', capsule(0.3, 0.5), 0.3],
  ['box', box(0.5, 0.25, 0.5), 0.25],
]
/** Where each starts along X, and its heading: across the borders, along one, and through their corners. */
const COURSES = [
  [5.3, 0],
  [0.1, 0],
  [-20, 0.4],
  [-28, 0.79],
]
const MANY_COURSES = Array.from({ length: 24 }, (_, index) => [-25 + 2.13 * index, 0.3 - 0.027 * index])

function unit(vector: number[]) {
  return vector.map((value) => value / Math.hypot(...vector))
}

onEachBackend('terrain in chunks', (backend) => {
  /**
   * By body and speed, the greatest jolt, kick and hop. A jolt is the change of vertical speed in a tick. A kick is what
   * is left of that beyond landing and following the ground. A hop is the height above the ground.
   */
  async function measure(land: keyof typeof LANDS, speeds: number[], chunk: number, kinds = BODIES, courses = COURSES) {
    const heightAt = LANDS[land]
    const { world, spawn, run, position, velocity } = await createContext(backend)
    const columns = chunk / CELL + 1
    for (let x = -SIZE / 2; x < SIZE / 2; x += chunk) {
      for (let z = -SIZE / 2; z < SIZE / 2; z += chunk) {
        const heights = Float32Array.from({ length: columns * columns }, (_, sample) =>
          heightAt(x + (sample % columns) * CELL, z + Math.floor(sample / columns) * CELL),
        )
        const shape: Shape = { type: 'heightfield', heights, columns, rows: columns, cellSize: CELL }
        spawn({ shape, position: [x + chunk / 2, 0, z + chunk / 2] })
      }
    }
    function launch([name, shape, height]: Body, speed: number, [x, heading]: number[]) {
      const z = -28
      const [riseX, riseZ] = [heightAt(x + 0.5, z) - heightAt(x - 0.5, z), heightAt(x, z + 0.5) - heightAt(x, z - 0.5)]
      const [speedX, speedZ] = [speed * math.sin(heading), speed * math.cos(heading)]
      const linearVelocity = [speedX, speedX * riseX + speedZ * riseZ, speedZ]
      const up = unit([-riseX, 1, -riseZ])
      const spin = math.cross(math.vec3(), up, linearVelocity).map((value) => value / height)
      // A box stands on the ground, and the shaft of what rolls lies along its spin.
      const ownY = name === 'box' ? up : unit(spin)
      const entity = spawn({
        shape,
        position: [x, heightAt(x, z) + height / up[1] + 0.003, z],
        rotation: unit([ownY[2], 0, -ownY[0], 1 + ownY[1]]),
        collider: { layer: 'body', ignores: ['body'], friction: name === 'box' ? 0.02 : 0.5, frictionCombine: 'min' },
        body: {
          linearVelocity,
          angularVelocity: name === 'box' ? [0, 0, 0] : spin,
          angularDamping: 0,
          maxAngularSpeed: 1000,
        },
      })
      return { entity, key: `${name} of ${height} m at ${speed} m/s`, height, rise: linearVelocity[1] }
    }
    const bodies = new Set(
      kinds.flatMap((body) => speeds.flatMap((speed) => courses.map((way) => launch(body, speed, way)))),
    )
    const jolts: Record<string, number> = {}
    const kicks: Record<string, number> = {}
    const hops: Record<string, number> = {}
    for (let tick = 0; tick < 300 && bodies.size > 0; tick++) {
      run(1)
      for (const body of bodies) {
        const [x, y, z] = position(body.entity)
        if (Math.max(Math.abs(x), Math.abs(z)) > SIZE / 2 - 2) {
          bodies.delete(body)
          removeEntity(world, body.entity)
          continue
        }
        const [speedX, rise, speedZ] = velocity(body.entity)
        if (tick > 30) jolts[body.key] = Math.max(jolts[body.key] ?? 0, Math.abs(rise - body.rise))
        const groundRise = 60 * (heightAt(x, z) - heightAt(x - speedX / 60, z - speedZ / 60))
        kicks[body.key] = Math.max(kicks[body.key] ?? 0, rise - Math.max(body.rise, groundRise))
        hops[body.key] = Math.max(hops[body.key] ?? 0, y - body.height - heightAt(x, z))
        body.rise = rise
      }
    }
    return { jolts, kicks, hops }
  }

  test.each([
    ['hills', [3, 10, 25]],
    ['humps', [4, 9]],
  ] as const)('jolts what rolls or slides over %s no more than one piece does', async (land, speeds) => {
    const { jolts: whole } = await measure(land, [...speeds], SIZE)
    const { jolts: chunked } = await measure(land, [...speeds], CHUNK)
    expect(Object.keys(whole).length).toBe(BODIES.length * speeds.length)
    // The creases between cells jolt too, and a body that meets one between two ticks shares that among them.
    for (const key in whole) expect.soft(chunked[key], key).toBeLessThan(1.5 * whole[key] + 0.01)
    for (const key in whole) expect.soft(whole[key], key).toBeLessThan(land === 'humps' ? 0.45 : 0.15)
  })

  test.each([SIZE, CHUNK])('keeps fast logs on hills in pieces of %i m', async (chunk) => {
    const logs: Body[] = [
      ['log', capsule(0.3, 0.5), 0.3],
      ['log', capsule(0.2, 0.6), 0.2],
      ['log', cylinder(0.25, 0.7), 0.25],
    ]
    const { hops } = await measure('hills', [30, 42], chunk, logs)
    expect(Object.keys(hops).length).toBe(6)
    for (const key in hops) expect.soft(hops[key], key).toBeLessThan(0.01)
  })

  test('does not catch what flies over humps', async () => {
    const kinds: Body[] = [BODIES[1], BODIES[3], ['box', box(0.3, 0.15, 0.8), 0.15]]
    const { kicks } = await measure('humps', [24, 30], CHUNK, kinds, MANY_COURSES)
    expect(Object.keys(kicks).length).toBe(6)
    // The slope changes by up to 0.06 at a crease.
    for (const key in kicks) expect.soft(kicks[key], key).toBeLessThan(0.06 * 30)
  })
})
