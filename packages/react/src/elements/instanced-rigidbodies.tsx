import { type ReactNode, type Ref, useState } from 'react'
import { type InstanceProps, InstancesController } from '../entities/instances-controller.js'
import { Scope } from '../entities/scope.js'
import type { BodySettingProps, ContactProps } from '../entities/settings.js'
import { Handle } from '../lifecycle/handle.js'
import { partition } from '../values.js'
import { useStage } from '../world/hooks.js'
import { ScopeContext } from './context.js'
import { Driver } from './driver.js'
import { type GroupProps, isGroupProp } from './group-props.js'

/** The settings of a `<Rigidbody>` are for all instances. */
export interface InstancedRigidbodiesProps extends BodySettingProps, ContactProps, GroupProps {
  /** Their poses are in the space of the mesh. */
  instances: readonly InstanceProps[]
  /** Gets their entities, in the same order. One that the game has removed is 0. */
  ref?: Ref<readonly number[]>
}

/** A body for each of `instances`, all drawn by the one `<instancedMesh>` in it. */
export function InstancedRigidbodies({ instances, ref, children, ...props }: InstancedRigidbodiesProps): ReactNode {
  const stage = useStage('<InstancedRigidbodies>')
  const [scope] = useState(() => new Scope('Rigidbody'))
  const [handle] = useState(() => new Handle<readonly number[]>())
  const [groupProps, shared] = partition(props, isGroupProp)
  const create = () => new InstancesController(stage, scope, handle)
  return (
    <primitive object={scope.group} {...groupProps}>
      <Driver stage={stage} create={create} state={{ instances, shared }} handle={handle} ref={ref} />
      <ScopeContext value={scope}>{children}</ScopeContext>
    </primitive>
  )
}
