import { type Backend, createPhysics, type JointMotor } from '@bitphys/core'
import { addComponent, addEntity, createWorld } from 'bitecs'
import { backends, interleave, printTable, type Runner } from '../harness.js'

const ARMS = 400
const LINKS = 5
const LINK = { type: 'sphere', radius: 0.1 } as const
const STRENGTH = { stiffness: 50, damping: 5 }

/** Ticks of one world of arms: with the motors left alone, steered by live fields, and steered by setters. */
async function createRunners(backend: Backend, type: 'hinge' | 'coneTwist'): Promise<Runner[]> {
  const world = createWorld()
  const physics = await createPhysics(world, { backend, maxBodies: 2048, maxEntities: 4096, gravity: [0, 0, 0] })
  const { Transform, Collider, Rigidbody, Joint } = physics.components
  const joints: number[] = []
  for (let arm = 0; arm < ARMS; arm++) {
    for (let link = 0, b: number | null = null; link < LINKS; link++) {
      const pose = Transform.with({ position: [arm, link / 2, 0] })
      const a = addEntity(world, pose, Collider.with({ shape: LINK }), Rigidbody.with({ mass: 1, canSleep: false }))
      joints.push(addEntity(world, Joint.with({ type, a, b, motor: STRENGTH })))
      b = a
    }
  }
  let ticks = 0
  const nextTarget = () => 0.1 * Math.sin(ticks++ / 20)
  function write(): void {
    const field = type === 'hinge' ? Joint.motorPosition : Joint.motorRotationX
    const target = nextTarget()
    for (const joint of joints) field[joint] = target
    physics.tick()
  }
  function set(): void {
    const target = nextTarget()
    const motor: JointMotor = type === 'hinge' ? { position: target } : { rotation: [target, 0, 0, 1] }
    for (const joint of joints) addComponent(world, joint, Joint.with({ motor: { ...STRENGTH, ...motor } }))
    physics.tick()
  }
  return [physics.tick, write, set]
}

export async function run(): Promise<void> {
  const rows: (string | number)[][] = []
  for (const backend of backends) {
    for (const type of ['hinge', 'coneTwist'] as const) {
      const timings = interleave(await createRunners(backend, type), { warmUp: 20, turns: 8, framesPerTurn: 5 })
      rows.push([backend.name, type, ...timings.map(({ median }) => median)])
    }
  }
  const header = ['backend', 'type', 'left alone', 'live fields', 'setters']
  printTable('A tick of 2,000 motors that all get a new target (ms)', header, rows)
}
