import { type Backend, createPhysics, getJointState, type JointSettings, type PhysicsSettings } from '@bitphys/core'
import { addEntity, createWorld } from 'bitecs'
import { backends, interleave, printTable } from '../harness.js'

const LINK = { type: 'capsule', radius: 0.05, halfHeight: 0.2 } as const
/** Metres. */
const PITCH = 0.5

/** A world, and a way to hang chains in it that lean toward +X. */
async function createChains(backend: Backend, settings: PhysicsSettings) {
  const world = createWorld()
  const physics = await createPhysics(world, { backend, maxBodies: 2048, maxEntities: 4096, ...settings })
  const { Transform, Collider, Rigidbody, Joint } = physics.components
  const joints: number[] = []

  function hang(masses: number[], lean: number, z: number, joint: JointSettings): void {
    const axis = [Math.sin(lean), -Math.cos(lean), 0]
    const rotation = [0, 0, Math.sin(lean / 2), Math.cos(lean / 2)]
    const at = (links: number) => [axis[0] * links * PITCH, axis[1] * links * PITCH, z]
    let b: number | null = null
    for (const [index, mass] of masses.entries()) {
      const pose = Transform.with({ position: at(index + 0.5), rotation })
      const a = addEntity(world, pose, Collider.with({ shape: LINK }), Rigidbody.with({ mass }))
      joints.push(addEntity(world, Joint.with({ a, b, anchor: at(index), axis, ...joint })))
      b = a
    }
  }
  return { physics, joints, hang }
}

/** Millimetres. */
async function widestGap(backend: Backend, load: number, lean: number): Promise<number> {
  const { physics, joints, hang } = await createChains(backend, {})
  hang([...new Array(20).fill(1), load], lean, 0, { type: 'point' })
  let widest = 0
  for (let tick = 0; tick < 600; tick++) {
    physics.tick()
    for (const joint of joints) widest = Math.max(widest, Math.hypot(...getJointState(physics, joint).offsets))
  }
  physics.dispose()
  return widest * 1000
}

export async function run(): Promise<void> {
  const gaps: (string | number)[][] = []
  for (const load of [1, 100, 10_000]) {
    const row = [load]
    for (const backend of backends) {
      for (const lean of [0, Math.PI / 2]) row.push(await widestGap(backend, load, lean))
    }
    gaps.push(row)
  }
  const columns = backends.flatMap(({ name }) => [`${name}, hanging`, `${name}, from level`])
  printTable('Widest gap (mm) in 20 links of 1 kg', ['load (kg)', ...columns], gaps)

  const worlds = await Promise.all(backends.map((backend) => createChains(backend, { solverIterations: 15 })))
  const limb: JointSettings = { type: 'coneTwist', limits: [-0.3, 0.5], swingLimits: [0.6, 1.2] }
  for (const { hang } of worlds) for (let z = 0; z < 100; z++) hang(new Array(10).fill(1), 0.3, z, limb)
  const runners = worlds.map(({ physics }) => physics.tick)
  const timings = interleave(runners, { warmUp: 100, turns: 10, framesPerTurn: 20 })
  const rows = timings.map(({ median, p99 }, index) => [backends[index].name, median, p99])
  printTable('1,000 swinging cone-twist joints at 15 iterations', ['backend', 'ms a tick', 'p99'], rows)
  for (const { physics } of worlds) physics.dispose()
}
