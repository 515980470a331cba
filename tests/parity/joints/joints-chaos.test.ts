import { type Backend, type JointAxisSettings, type JointSettings, teleport } from '@bitphys/core'
import { entityExists, hasComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { backends, box, capsule, onEachBackend, seededRandom } from '../context.js'
import { createJointRig } from './joint-rig.js'

/** Joins, changes and removes bodies at random, in ways that often cannot all hold. Returns where they end up. */
async function tangle(backend: Backend, seed: number) {
  const rig = await createJointRig(backend)
  const { world, physics, Joint, Collider } = rig
  const random = seededRandom(seed)
  const pick = <T>(choices: readonly T[]) => choices[Math.floor(random() * choices.length)]
  const place = () => [random() * 4 - 2, 1 + random() * 3, random() * 4 - 2]
  const motion = () => pick(['dynamic', 'dynamic', 'dynamic', 'kinematic', 'static'] as const)
  const addBody = () =>
    rig.spawn({
      shape: pick([box(0.2), capsule(0.05, 0.3), undefined]),
      position: place(),
      body: { motion: motion(), mass: 10 ** (2 * random()) },
    })
  const axis = (): JointAxisSettings => ({
    limits: pick([null, [0, 0], [0, 1], [0.5, 0.5]]),
    limitSpring: pick([null, { stiffness: 1e4 }, { damping: 5 }]),
    motor: pick([null, null, { velocity: 1, maxForce: 50 }, { position: 0.3, maxForce: 500 }, { maxForce: 0 }]),
    spring: pick([null, { stiffness: 300, damping: 3 }]),
    friction: pick([0, 2]),
  })
  const kind = (): JointSettings =>
    pick<JointSettings>([
      { type: pick(['fixed', 'point'] as const) },
      { type: pick(['hinge', 'slider', 'distance'] as const), ...axis() },
      { type: 'coneTwist', swingLimits: [pick([0, 1]), 3 * random()], limits: [-1, 0.2] },
      { type: 'sixDof', axes: { y: axis(), rotationX: axis(), rotationZ: axis() } },
    ])

  rig.ground()
  const bodies = Array.from({ length: 14 }, addBody)
  let joints: number[] = []
  for (let tick = 0; tick < 200; tick++) {
    joints = joints.filter((joint) => entityExists(world, joint) && hasComponent(world, joint, Joint))
    const [a, b, joint] = [pick(bodies), pick(bodies), pick(joints)]
    pick([
      () =>
        joints.push(rig.join({ a, b: a === b ? null : b, axis: place(), breakForce: pick([null, 2000]), ...kind() })),
      () => joint && rig.change(joint, { ...kind(), enabled: random() < 0.8, collideConnected: random() < 0.3 }),
      () => rig.setBody(a, { motion: motion(), lockPosition: [false, false, random() < 0.2] }),
      () => Collider.enabled.fill(Number(random() < 0.8), a, a + 1),
      () => teleport(physics, a, { position: place() }),
      () => {
        removeEntity(world, a)
        bodies[bodies.indexOf(a)] = addBody()
      },
      () => physics.configure({ substeps: pick([1, 2]) }),
    ])()
    if (tick === 120) await physics.setBackend(backends[1 - backends.indexOf(backend)])
    rig.run(1)
  }
  return bodies.flatMap(rig.position)
}

onEachBackend('a random tangle of joints', (backend) => {
  test('raises no error, stays finite, and gives the same bits twice', { timeout: 120_000 }, async () => {
    for (let seed = 1; seed <= Number(process.env.BITPHYS_TANGLES ?? 2); seed++) {
      const places = await tangle(backend, seed)
      expect(Math.max(...places.map(Math.abs)), `seed ${seed}`).toBeLessThan(1000)
      expect(await tangle(backend, seed)).toEqual(places)
    }
  })
})
