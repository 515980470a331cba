import { check, type JointBreak, type JointSettingsOf, type JointType } from '@bitphys/core'
import { type ReactNode, type Ref, useContext, useState } from 'react'
import { Object3D } from 'three'
import { JointController, type JointEnd } from '../entities/joint-controller.js'
import { Handle } from '../lifecycle/handle.js'
import { useStage } from '../world/hooks.js'
import { ScopeContext } from './context.js'
import { Driver } from './driver.js'

/** The settings of `Joint`. `anchor`, `anchorB`, `axis` and `normal` are in the space of the element's three.js parent. */
export type JointProps<Type extends JointType = JointType> = Type extends JointType
  ? Omit<JointSettingsOf<Type>, 'a' | 'b'> & { type: Type } & ElementProps
  : never

interface ElementProps {
  /** Default: the element that the joint is in. The joint waits while this is `null` or an empty ref. */
  a?: JointEnd | null
  /** Default: the world. The joint waits while this is `null` or an empty ref. */
  b?: JointEnd | null
  /** Gets the joint's entity, while both ends exist. */
  ref?: Ref<number>
  onBreak?: (event: JointBreak) => void
}

function checkEnd<End>(end: End, field: string): End {
  const isEnd = typeof end === 'object' ? end === null || 'current' in end : typeof end === 'number'
  return isEnd ? end : check.refuse(field, 'an entity or a ref', end)
}

/** Ties two bodies together, or one to the world. */
export function Joint({ a, b, ref, onBreak, ...settings }: JointProps): ReactNode {
  const stage = useStage('<Joint>')
  const scope = useContext(ScopeContext)
  const [object] = useState(() => new Object3D())
  const [handle] = useState(() => new Handle<number>())
  const state = {
    a: checkEnd(a === undefined ? scope?.entity : a, 'Joint.a') ?? null,
    b: b === undefined ? undefined : checkEnd(b, 'Joint.b'),
    settings,
    onBreak,
  }
  const create = () => new JointController(stage, object, handle)
  return (
    <primitive object={object}>
      <Driver stage={stage} create={create} state={state} handle={handle} ref={ref} />
    </primitive>
  )
}
