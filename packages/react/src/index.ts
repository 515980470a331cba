export { Component, type ComponentProps } from './elements/component.js'
export { useEntity } from './elements/context.js'
export {
  Collider,
  type ColliderProps,
  Entity,
  type EntityProps,
  Rigidbody,
  type RigidbodyProps,
} from './elements/entity.js'
export { InstancedRigidbodies, type InstancedRigidbodiesProps } from './elements/instanced-rigidbodies.js'
export { Joint, type JointProps } from './elements/joint.js'
export { getObject } from './entities/entity-group.js'
export type { InstanceProps } from './entities/instances-controller.js'
export type { PoseProps } from './entities/pose.js'
export type { ContactProps } from './entities/settings.js'
export { useSetup } from './lifecycle/use-setup.js'
export { useAfterTick, usePhysics, useThreeSync, useTick } from './world/hooks.js'
export { Physics, type PhysicsProps } from './world/physics.js'
