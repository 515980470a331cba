import {
  activateRagdoll,
  getJointState,
  getRagdollParts,
  getRagdollState,
  installRagdolls,
  instantiate,
  loadScene,
  type PhysicsError,
  poseRagdoll,
  type RagdollDefinition,
  recoverRagdoll,
  saveScene,
  setParent,
} from '@bitphys/core'
import { addComponent, addEntity, getAllEntities, query, removeComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { type Context, createContext, onEachBackend, sphere } from '../../context.js'

/** Its head and tail overlap, and `BENT` is past the limits, so that a limp one has work to do on every tick. */
const WORM: RagdollDefinition = {
  parts: ['hip', 'head', 'tail'].map((name, i) => ({ name, shape: sphere(0.3), mass: 5, position: [0, 1 + i / 5, 0] })),
  joints: [
    { type: 'hinge', a: 'head', b: 'hip', limits: [-0.1, 0.1] },
    { type: 'coneTwist', a: 'tail', b: 'hip', limits: [-0.1, 0.1], swingLimits: [0.2, 0.2] },
  ],
}
const BENT = [0, 1, 0, 0, 0, 0, 1, 0, 1.2, 0, 0.6, 0, 0, 0.8, 0, 1.4, 0, 0.6, 0, 0, 0.8]

type Scene = Context &
  ReturnType<typeof installRagdolls> & { doll: number; hip: number; head: number; neck: number; isLimp: boolean }

const STRIPS: Record<string, (scene: Scene) => unknown> = {
  'a Joint': ({ world, neck, Joint }) => removeComponent(world, neck, Joint),
  'the settings of a Joint': ({ world, neck, Joint }) => {
    removeComponent(world, neck, Joint)
    addComponent(world, neck, Joint)
  },
  'the entity of a joint': ({ world, neck }) => removeEntity(world, neck),
  'the mark of a joint': ({ world, neck, RagdollPart }) => removeComponent(world, neck, RagdollPart),
  'the entity of a part': ({ world, head }) => removeEntity(world, head),
  'the mark of a part': ({ world, head, RagdollPart }) => removeComponent(world, head, RagdollPart),
  'a Collider': ({ world, head, Collider }) => removeComponent(world, head, Collider),
  'a shape': ({ world, head, Collider }) => addComponent(world, head, Collider.with({ shape: null })),
  'a Rigidbody': ({ world, hip, Rigidbody }) => removeComponent(world, hip, Rigidbody),
  'a whole body': ({ world, head, Collider, Rigidbody }) => removeComponent(world, head, Collider, Rigidbody),
  'the Transform of a part': ({ world, hip, Transform }) => removeComponent(world, hip, Transform),
  'its own Transform': ({ world, doll, Transform }) => removeComponent(world, doll, Transform),
  'the Parent of a part': ({ physics, head }) => setParent(physics, head, null),
  'the Parent of a joint': ({ physics, neck }) => setParent(physics, neck, null),
}

const OPERATIONS: Record<string, (scene: Scene) => unknown> = {
  nothing: () => {},
  copying: ({ physics, doll }) => instantiate(physics, doll, { position: [5, 0, 0] }),
  saving: ({ physics }) => loadScene(physics, JSON.parse(JSON.stringify(saveScene(physics))), { position: [5, 0, 0] }),
  'a blow': ({ physics, doll }) => activateRagdoll(physics, doll, { impulse: [5, 0, 0], point: [0, 1.2, 0] }),
  recovering: ({ physics, doll, isLimp }) => isLimp && recoverRagdoll(physics, doll, { duration: 0.1 }),
  posing: ({ physics, doll }) => poseRagdoll(physics, doll, BENT, 1 / 60),
  'a setter': ({ world, doll, Ragdoll, isLimp }) => addComponent(world, doll, Ragdoll.with({ limp: !isLimp })),
}

onEachBackend('a ragdoll', (backend) => {
  test.each(Object.entries(STRIPS))('that has lost %s mends itself, whatever is done with it', async (_, strip) => {
    const errors: PhysicsError[] = []
    const context = await createContext(backend, { onError: (error) => errors.push(error) })
    const { world, physics, run } = context
    const ragdolls = installRagdolls(physics)
    for (const [name, operate] of Object.entries(OPERATIONS)) {
      for (const isLimp of [false, true]) {
        const doll = addEntity(world, ragdolls.Ragdoll.with({ definition: WORM, hitboxes: true }))
        poseRagdoll(physics, doll, BENT, 0)
        if (isLimp) activateRagdoll(physics, doll)
        run(2)
        const [{ entity: hip }, { entity: head, joint }] = getRagdollParts(physics, doll)
        const scene = { ...context, ...ragdolls, doll, hip, head, neck: joint as number, isLimp }
        strip(scene)
        operate(scene)
        run(8)
        for (const each of [...query(world, [ragdolls.Ragdoll])]) {
          activateRagdoll(physics, each)
          run(1)
          expect(getRagdollState(physics, each)).toBe('limp')
          for (const part of getRagdollParts(physics, each).slice(1)) {
            const { active, offsets } = getJointState(physics, part.joint as number)
            expect([name, isLimp, active, Math.hypot(...offsets) < 0.02]).toEqual([name, isLimp, true, true])
          }
        }
        expect(errors, `${name}, limp: ${isLimp}`).toEqual([])
        for (const entity of getAllEntities(world)) removeEntity(world, entity)
      }
    }
  })
})
