import { type ReactNode, type Ref, useContext, useState } from 'react'
import { EntityController } from '../entities/entity-controller.js'
import type { ElementName } from '../entities/entity-group.js'
import { isPoseProp, type PoseProps, poseOf } from '../entities/pose.js'
import { Scope } from '../entities/scope.js'
import {
  type BodySettingProps,
  type ColliderSettingProps,
  type ContactProps,
  isInheritedProp,
  settingsOf,
} from '../entities/settings.js'
import { useStable } from '../lifecycle/use-stable.js'
import { given, partition } from '../values.js'
import { useStage } from '../world/hooks.js'
import { InheritedContext, ScopeContext } from './context.js'
import { Driver } from './driver.js'
import { type GroupProps, isGroupProp } from './group-props.js'

/** What every element with an entity takes. */
export interface EntityProps extends PoseProps, ContactProps, GroupProps {
  /** Gets the entity, before the effects of the component that renders the element. */
  ref?: Ref<number>
  /** Called when the game has removed the entity. Its meshes are hidden until the element is unmounted. */
  onRemoved?: () => void
}

/** Also the settings of `Rigidbody`, and those of `Collider`. */
export interface RigidbodyProps extends EntityProps, BodySettingProps {}

/** Also the settings of `Collider`. */
export interface ColliderProps extends EntityProps, ColliderSettingProps {}

function useElement(name: ElementName, { ref, onRemoved, children, ...props }: EntityProps): ReactNode {
  const stage = useStage(`<${name}>`)
  const [groupProps, others] = partition(props, isGroupProp)
  const [poseProps, rest] = partition(others, isPoseProp)
  const pose = poseOf(poseProps, name)
  const [scope] = useState(() => {
    const made = new Scope(name)
    // A frame can be drawn before the effects have run. The pose is no prop, which a reordering would apply again.
    made.group.position.fromArray(pose.position)
    made.group.quaternion.fromArray(pose.rotation)
    made.group.scale.fromArray(pose.scale)
    return made
  })
  const state = { pose, settings: settingsOf(name, rest), hasChildren: children !== undefined, onRemoved }
  return (
    <primitive object={scope.group} {...groupProps}>
      <Driver
        stage={stage}
        create={() => new EntityController(stage, scope)}
        state={state}
        handle={scope.entity}
        ref={ref}
      />
      <ScopeContext value={scope}>{children}</ScopeContext>
    </primitive>
  )
}

/** An entity with a `Transform`, drawn by a group that holds its children. Give it more with `<Component>`. */
export function Entity(props: EntityProps): ReactNode {
  return useElement('Entity', props)
}

/** A body. Its collider is fitted to the meshes in it, unless it is given a `shape`. */
export function Rigidbody(props: RigidbodyProps): ReactNode {
  const inherited = useStable(partition(props, isInheritedProp)[0])
  return <InheritedContext value={inherited}>{useElement('Rigidbody', props)}</InheritedContext>
}

/** A collider on an entity of its own: a part of the `<Rigidbody>` above it, or else static. */
export function Collider(props: ColliderProps): ReactNode {
  return useElement('Collider', { ...useContext(InheritedContext), ...given(props) })
}
