import { type Backend, getJointState, type JointSettings, math, type PhysicsOptions } from '@bitphys/core'
import { addComponent, addEntity, type World } from 'bitecs'
import { box, capsule, createContext, type Spawn, turn } from '../context.js'

export const GRAVITY = 9.81
export const degrees = (angle: number) => (angle * Math.PI) / 180

/** A world with what tests of joints need. */
export async function createJointRig(backend: Backend, options: Partial<PhysicsOptions> = {}, givenWorld?: World) {
  const context = await createContext(backend, options, givenWorld)
  const { world, physics, Joint, spawn } = context
  const join = (settings: JointSettings) => addEntity(world, Joint.with(settings))
  const state = (joint: number) => getJointState(physics, joint)

  return {
    ...context,
    join,
    state,
    change: (joint: number, settings: JointSettings) => addComponent(world, joint, Joint.with(settings)),
    setBody: (entity: number, settings: Spawn['body']) => addComponent(world, entity, context.Rigidbody.with(settings)),
    /** The widest gap of any of these joints, in metres. */
    gap: (joints: number[]) => Math.max(...joints.map((joint) => Math.hypot(...state(joint).offsets))),
    /** A cube of 1 kg and 0.1 kg·m² that nothing damps. */
    block: ({ body, ...rest }: Spawn = {}) =>
      spawn({ shape: box(0.1), body: { mass: 1, inertia: [0.1, 0.1, 0.1], angularDamping: 0, ...body }, ...rest }),

    /** Half-metre capsules of 1 kg, from `top` down and `lean` radians toward +X, joined end to end. */
    chain(count: number, top: number[], lean: number, joint: JointSettings, body: Spawn['body'] = {}) {
      const down = [math.sin(lean), -math.cos(lean), 0]
      const at = (links: number) => top.map((start, axis) => start + down[axis] * links * 0.5)
      const rotation = turn([0, 0, 1], lean)
      const links = Array.from({ length: count }, (_, index) =>
        spawn({ shape: capsule(0.05, 0.2), position: at(index + 0.5), rotation, body: { mass: 1, ...body } }),
      )
      const joints = links
        .slice(1)
        .map((a, index) => join({ a, b: links[index], anchor: at(index + 1), axis: down, ...joint }))
      return { links, joints, at }
    },

    /** The mean seconds between the upward crossings of zero by `read`, over `ticks`. */
    period(ticks: number, read: () => number) {
      const crossings: number[] = []
      for (let tick = 0, last = read(); tick < ticks; tick++) {
        physics.tick()
        const value = read()
        if (last < 0 && value >= 0) crossings.push((tick + last / (last - value)) / 60)
        last = value
      }
      return (crossings[crossings.length - 1] - crossings[0]) / (crossings.length - 1)
    },
  }
}

export type JointRig = Awaited<ReturnType<typeof createJointRig>>
