import { castShape, overlapShape, raycast, raycastAll, type Shape } from '@bitphys/core'
import { expect, test } from 'vitest'
import { box, capsule, createContext, cylinder, expectNear, NO_GRAVITY, onEachBackend, sphere } from '../context.js'
import { flatField, gridMesh } from '../shapes/surfaces.js'

/** Each faces up, at y = 0. A side is 1 above it and −1 below. */
const CASES = [gridMesh(4, 5), flatField(5, 5)].flatMap((surface) =>
  (['both', 'front'] as const).flatMap((sides) =>
    [1, -1].map((side) => ({
      name: `the ${side > 0 ? 'front' : 'back'} of a ${surface.type} with sides: '${sides}'`,
      shape: { ...surface, sides } as Shape,
      side,
      isSolid: side > 0 || sides === 'both',
    })),
  ),
)
/** Each reaches 0.25 m up and down. */
const PROBES = [sphere(0.25), box(0.25), capsule(0.1, 0.15), cylinder(0.4, 0.25)]

onEachBackend('the sides of triangles', (backend) => {
  test.each(CASES)('queries at $name', async ({ shape, side, isSolid }) => {
    const { physics, spawn } = await createContext(backend)
    const surface = spawn({ shape })
    // Over a face, an edge and a corner.
    for (const [x, z] of [
      [1, 2],
      [0, 2],
      [0, 0],
    ]) {
      const cast = { origin: [x, 2 * side, z], direction: [0, -side, 0] }
      const rays = [raycast(physics, cast), raycastAll(physics, cast).at(0) ?? null]
      const hits = [...rays, ...PROBES.map((probe) => castShape(physics, { ...cast, shape: probe }))]
      for (const [index, hit] of hits.entries()) {
        if (!isSolid) expect(hit).toBeNull()
        else
          expectNear(
            hit ? [hit.distance, hit.point[1], ...hit.normal] : [],
            [index < 2 ? 2 : 1.75, 0, 0, side, 0],
            1e-4,
          )
      }
      // An overlap has no direction, so it knows no sides.
      for (const probe of PROBES) {
        expect(overlapShape(physics, { shape: probe, position: [x, 0.24 * side, z] })).toEqual([surface])
        expect(overlapShape(physics, { shape: probe, position: [x, 0.26 * side, z] })).toEqual([])
      }
    }
  })

  test.each(CASES)('slow and swept strikes on $name', async ({ shape, side, isSolid }) => {
    const { spawn, run, listen, position } = await createContext(backend, NO_GRAVITY)
    spawn({ shape })
    const log = listen()
    const crates = [3, 90].map((speed) => {
      const body = { mass: 2, linearVelocity: [0, -speed * side, 0] }
      return spawn({ shape: box(0.25), position: [speed / 20, 0.6 * side, 0.1], body })
    })
    run(20)
    // A patch that is off centre would make the blow seem weaker.
    const strikes = log.strikes().flatMap(({ impulse, point }) => [impulse, point[0], point[2]])
    if (isSolid) expectNear(strikes, [180, 4.5, 0.1, 6, 0.15, 0.1], 0.05)
    for (const crate of crates) expect(Math.sign(position(crate)[1])).toBe(isSolid ? side : -side)
  })
})
