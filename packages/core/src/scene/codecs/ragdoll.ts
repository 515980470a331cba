import { check, type Physics, type Shape } from '../../api/index.js'
import { checkDefinition, DEFAULT_MATERIAL } from '../../features/ragdolls/blueprint.js'
import type { RagdollDefinition } from '../../features/ragdolls/definition.js'
import { installRagdolls } from '../../features/ragdolls/install.js'
import { DEFAULT_RAGDOLL, DEFAULT_RAGDOLL_PART, type RagdollSettings } from '../../features/ragdolls/ragdoll.js'
import type { SceneCodec } from '../codec.js'
import { checkRecord, NO_POSE, type Stored, toStored, withoutDefaults } from '../json.js'
import { createSceneCodec } from '../settings-codec.js'

const DEFAULT_PART = { ...NO_POSE, offset: {}, ...DEFAULT_MATERIAL }

export function createRagdollCodec(physics: Physics): SceneCodec {
  return createSceneCodec<RagdollSettings>(physics, {
    name: 'Ragdoll',
    component: installRagdolls(physics).Ragdoll,
    defaults: { ...DEFAULT_RAGDOLL, limp: false, powered: null },
    kinds: { definition: 'ragdoll' },
  })
}

export function createRagdollPartCodec(physics: Physics): SceneCodec {
  const component = installRagdolls(physics).RagdollPart
  return createSceneCodec(physics, { name: 'RagdollPart', component, defaults: DEFAULT_RAGDOLL_PART })
}

export function readDefinition(stored: Stored, field: string, shapeOf: check.Check<Shape>): RagdollDefinition {
  const readPart: check.Check<Stored> = (value, partField) => {
    const part = checkRecord(value, partField)
    return { ...part, shape: shapeOf(part.shape, `${partField}.shape`) }
  }
  const parts = check.listOf(readPart)(stored.parts, `${field}.parts`)
  return checkDefinition({ ...stored, parts }, field).definition
}

export function writeDefinition(given: RagdollDefinition, indexOf: (shape: Shape) => number): unknown {
  const { definition } = checkDefinition(given, 'definition')
  const parts = definition.parts.map((part) => {
    const stored = { ...part, shape: indexOf(part.shape), offset: withoutDefaults(part.offset, NO_POSE) }
    return withoutDefaults(stored, { ...DEFAULT_PART, bone: part.name })
  })
  const joints = definition.joints.map((joint) => {
    const frameA = withoutDefaults(joint.frameA, NO_POSE)
    const frameB = withoutDefaults(joint.frameB, NO_POSE)
    return withoutDefaults({ ...joint, frameA, frameB }, { frameA: {}, friction: 0 })
  })
  return toStored(withoutDefaults({ ...definition, parts, joints }, { forward: [0, 0, 1] }))
}
