import { math, type Shape } from '@bitphys/core'
import { expect, test } from 'vitest'
import { box, createContext, cylinder, onEachBackend, sphere, turn } from '../context.js'

const CELL = 2
/** Metres across a chunk, and across all of them. */
const CHUNK = 8
const SIZE = 64

const LANDS = {
  hills: (x: number, z: number) => 3.37 + 1.5 * math.sin(z / 37 + 4.4) + 0.8 * math.sin(x / 29 + z / 71),
  humps: (x: number, z: number) => 3.37 + 0.5 * math.sin(z / 7 + 0.4) + 0.3 * math.sin(x / 5 + z / 11),
}
const BODIES: [name: string, shape: Shape, height: number][] = [
  ['ball', sphere(0.4), 0.4],
  ['barrel', cylinder(0.4, 0.4), 0.4],
  ['box', box(0.5, 0.25, 0.5), 0.25],
]
/** Where each starts along X, and its heading: across the borders, along one, and through their corners. */
const COURSES = [
  [5.3, 0],
  [0.1, 0],
  [-20, 0.4],
  [-28, 0.79],
]

onEachBackend('terrain in chunks', (backend) => {
  /** By body and speed, the greatest change of vertical speed in a tick. */
  async function measureJolts(heightAt: (x: number, z: number) => number, speeds: number[], chunk: number) {
    const { spawn, run, position, velocity } = await createContext(backend)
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
    function launch([name, shape, height]: (typeof BODIES)[number], speed: number, [x, heading]: number[]) {
      const z = -28
      const [riseX, riseZ] = [heightAt(x + 0.5, z) - heightAt(x - 0.5, z), heightAt(x, z + 0.5) - heightAt(x, z - 0.5)]
      const [speedX, speedZ] = [speed * math.sin(heading), speed * math.cos(heading)]
      const rotation = math.quat(...turn([0, 0, 1], name === 'barrel' ? Math.PI / 2 : 0))
      for (const by of [turn([0, 1, 0], heading), [-riseZ / 2, 0, riseX / 2, 1]])
        math.multiplyQuats(rotation, by, rotation)
      const entity = spawn({
        ...{ shape, rotation, position: [x, heightAt(x, z) + height + 0.003, z] },
        collider: { layer: 'body', ignores: ['body'], friction: name === 'box' ? 0.02 : 0.5, frictionCombine: 'min' },
        body: {
          linearVelocity: [speedX, speedX * riseX + speedZ * riseZ, speedZ],
          angularVelocity: name === 'box' ? [0, 0, 0] : [speedZ / height, 0, -speedX / height],
        },
      })
      return { entity, key: `${name} at ${speed} m/s`, rise: 0 }
    }
    const bodies = BODIES.flatMap((body) => speeds.flatMap((speed) => COURSES.map((way) => launch(body, speed, way))))
    const jolts: Record<string, number> = {}
    for (let tick = 0; tick < 300; tick++) {
      run(1)
      for (const body of bodies.filter(({ entity }) => Math.max(...position(entity).map(Math.abs)) < SIZE / 2 - 2)) {
        const [, rise] = velocity(body.entity)
        if (tick > 30) jolts[body.key] = Math.max(jolts[body.key] ?? 0, Math.abs(rise - body.rise))
        body.rise = rise
      }
    }
    return jolts
  }

  test.each([
    ['hills', [3, 10, 25]],
    ['humps', [4, 9]],
  ] as const)('jolts what rolls or slides over %s no more than one piece does', async (land, speeds) => {
    const whole = await measureJolts(LANDS[land], [...speeds], SIZE)
    const chunked = await measureJolts(LANDS[land], [...speeds], CHUNK)
    expect(Object.keys(whole).length).toBe(BODIES.length * speeds.length)
    // The creases between cells jolt too, and a body that meets one between two ticks shares that among them.
    for (const key in whole) expect.soft(chunked[key], key).toBeLessThan(1.5 * whole[key] + 0.01)
    for (const key in whole) expect.soft(whole[key], key).toBeLessThan(land === 'humps' ? 0.45 : 0.15)
  })
})
