import { installVehicles, math, saveScene } from '@bitphys/core'
import { expect, test } from 'vitest'
import { importLevel, object, type Part, xyz } from './files.js'
import { expectNear, load, onEachBackend, turn } from './world.js'

const FLOOR = object(1, 'Floor', { position: [0, -1, 0] }, ['BoxCollider', { m_Size: xyz(400, 2, 400) }])

/** It faces Unity's +X. Its wheels have a radius of 0.4, and 0.3 of travel down from 0.1 below its origin, before scale. */
function car(mass: number, scale: number, targetPosition: number, body = {}) {
  const m_SuspensionSpring = { spring: 25 * mass, damper: 3 * mass, targetPosition }
  const wheel: Part = [
    'WheelCollider',
    { m_Center: xyz(0, 0.1, 0), m_Radius: 0.4, m_SuspensionDistance: 0.3, m_SuspensionSpring },
  ]
  const place = { position: [0, 0.8 * scale, 0], rotation: turn([0, 1, 0], Math.PI / 2), scale: [scale, scale, scale] }
  return [
    object(10, 'Car', place, ['Rigidbody', { m_Mass: mass, ...body }], ['BoxCollider', { m_Size: xyz(1.6, 0.4, 4) }]),
    ...[0, 1, 2, 3].map((at) =>
      object(
        20 + 10 * at,
        `Hub ${at}`,
        { parent: 10, position: [at % 2 ? 0.9 : -0.9, -0.2, at < 2 ? 1.5 : -1.1] },
        wheel,
      ),
    ),
  ]
}

onEachBackend('a car from Unity', (backend) => {
  test.each([
    [1500, 1, 0.5, 'x'],
    [100, 0.5, 0.2, 'z'],
    [9000, 2, 0.9, 'x'],
  ] as const)(
    'of %d kg at scale %d rests at the target %d, drives forward and steers left',
    async (mass, scale, target, mirror) => {
      const { scene, warnings } = await importLevel([FLOOR, ...car(mass, scale, target)], {}, { mirror })
      expect(warnings).toEqual([])
      const resting = await load(backend, scene)
      resting.run(3)
      expectNear(resting.position('Car')[1], scale * (0.1 + 0.3 * (1 - target) + 0.4), 0.003)

      const { physics, run, find, position } = await load(backend, saveScene(resting.physics))
      const { Vehicle } = installVehicles(physics)
      const inUnity = () => math.multiply(math.vec3(), position('Car'), mirror === 'x' ? [-1, 1, 1] : [1, 1, -1])
      Vehicle.throttle[find('Car')] = 1
      run(2)
      expect(inUnity()[0]).toBeGreaterThan(4)
      expectNear(inUnity()[2], 0, 0.05)
      Vehicle.steer[find('Car')] = 0.5
      run(1)
      expect(inUnity()[2]).toBeGreaterThan(0.5)
    },
  )
})

test("wheels have Unity's spring and grip, and only the front ones steer", async () => {
  const { scene } = await importLevel(car(1000, 1, 0.5))
  const wheels = scene.nodes.flatMap(({ components }) => components?.Wheel ?? [])
  expect(wheels.map(({ steered }) => steered)).toEqual([true, true, undefined, undefined])
  expect(wheels[0]).toMatchObject({
    frequency: expect.closeTo(10 / (2 * Math.PI)),
    dampingRatio: expect.closeTo(0.6),
    grip: expect.closeTo(1 / 0.6),
  })
})

test('wheels on a kinematic body are left out with a warning', async () => {
  const { node, warnings } = await importLevel(car(1000, 1, 0.5, { m_IsKinematic: 1 }))
  expect(node('Car').Vehicle).toBeUndefined()
  expect(warnings[0]).toMatch(/^Car\/Hub 0: Its WheelCollider .*dynamic Rigidbody/)
})
