import type { Object3D } from 'three'

/** Version 0 lists its bones, and version 1 keys them by their roles. Both give the index of a node. */
interface VrmExtension {
  humanoid?: { humanBones?: { bone?: string; node?: number }[] | Record<string, { node?: number } | undefined> }
}

/** As much of what `GLTFLoader` returns as is needed. */
export interface LoadedCharacter {
  scene: Object3D
  parser: {
    json: { extensions?: { VRM?: VrmExtension; VRMC_vrm?: VrmExtension } }
    associations: { get(object: Object3D): { nodes?: number } | undefined }
  }
}

export function isLoadedCharacter(value: Object3D | LoadedCharacter): value is LoadedCharacter {
  return typeof value === 'object' && value !== null && 'scene' in value && 'parser' in value
}

/** The node that a VRM gives each of its roles, such as `leftUpperArm`. It is empty for any other file. */
export function readVrmBones({ scene, parser }: LoadedCharacter): Map<string, Object3D> {
  const { VRM, VRMC_vrm } = parser.json.extensions ?? {}
  const listed = (VRMC_vrm ?? VRM)?.humanoid?.humanBones ?? {}
  const roles = new Map<number | undefined, string | undefined>(
    Array.isArray(listed)
      ? listed.map((entry) => [entry?.node, entry?.bone])
      : Object.entries(listed).map(([role, entry]) => [entry?.node, role]),
  )
  const bones = new Map<string, Object3D>()
  scene.traverse((object) => {
    const index = parser.associations.get(object)?.nodes
    const role = index === undefined ? undefined : roles.get(index)
    if (role) bones.set(role, object)
  })
  return bones
}
