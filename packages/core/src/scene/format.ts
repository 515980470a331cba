// Version 1 of the scene format. Stored files must open for ever: a field may be added, but never renamed, removed or
// given another meaning or default.

import type { PhysicsSettings, Plain, QuatLike, Shape, Vec3Like } from '../api/index.js'
import type { SceneComponents, SceneRagdoll } from './format-components.js'
import type { SceneBlow, SceneContact, SceneStates } from './format-states.js'

/** The version of the scene format that `saveScene` writes, and the newest that `loadScene` reads. */
export const SCENE_VERSION = 1

/** What `loadScene` refuses beyond. */
export const SCENE_LIMITS = {
  nodes: 1_000_000,
  /** The nodes on the way from a root to a leaf, both included. */
  depth: 256,
  /** Entries in each of `shapes`, `geometries`, `ragdolls`, `ignoredPairs` and `partingPairs`. */
  entries: 1_000_000,
  /** Characters in a name. */
  nameLength: 4096,
  /** Objects and arrays within each other in `data`. */
  dataDepth: 128,
} as const

/** Whatever JSON can hold. Numbers are finite. */
export type SceneData = null | boolean | number | string | readonly SceneData[] | { readonly [key: string]: SceneData }

/**
 * A level as JSON. Metres, kilograms, seconds and radians; right-handed, Y up. Every list is a plain array, and what is
 * left out has its default. Where a setting is in world space, it is here in the space of the scene.
 */
export interface SceneFile {
  /** The address of the JSON Schema, for an editor. It is not read. */
  $schema?: string
  format: 'bitphys-scene'
  version: typeof SCENE_VERSION
  settings?: SceneSettings
  /** Where the origin of the saved world was, as `getOrigin` gave it. Default `[0, 0, 0]`. */
  origin?: [number, number, number]
  /** The shapes of colliders and of ragdoll parts, which name them by their index here. */
  shapes?: SceneShape[]
  /** The triangles of visible meshes, which name them by their index here. */
  geometries?: SceneGeometry[]
  /** Ragdoll definitions. One creates nothing until a `Ragdoll` component uses it. */
  ragdolls?: SceneRagdoll[]
  /** Each becomes one entity. A parent comes before its children. */
  nodes: SceneNode[]
  /** Pairs of node indices that never meet, as by `ignoreCollision`. */
  ignoredPairs?: [number, number][]
  /** Pairs of nodes whose colliders ignore each other while they overlap, as by `ignoreUntilParted`. */
  partingPairs?: [number, number][]
  /** The colliders that touched when the game was saved. They go on touching, and are not reported as new. */
  contacts?: SceneContact[]
  /** The nodes whose colliders touched something that was not saved. A load looks for that in the world. */
  outsideContacts?: number[]
  /** The impacts of the last moments, whose rest does no more damage. */
  blows?: SceneBlow[]
  /** The game's own. */
  data?: SceneData
  /** The `data` of further scenes that were loaded when the game was saved. */
  moreData?: SceneData[]
}

/** What holds for the whole world. `loadScene` returns it, and applies it only on request. */
export interface SceneSettings extends Plain<PhysicsSettings> {
  /** The names of the layers. Which of them meet is in each collider's `collidesWith` and `ignores`. */
  layers?: string[]
}

/** One entity. It always gets a `Transform`. */
export interface SceneNode {
  /** Any text: it need not be unique. Default `''`. */
  name?: string
  /** The index of an earlier node. Default: none. */
  parent?: number
  /** It gets bitECS's `Prefab` tag: neither it nor what is below it is simulated, and `instantiate` copies it. */
  prefab?: boolean
  components?: SceneComponents
  /** The running state of its components in a saved game. */
  state?: SceneStates
  /** What is drawn for it, by `bindScene`. */
  mesh?: SceneMesh
  /** The game's own: tags, the fields of scripts, glTF `extras`. */
  data?: SceneData
}

/** A `Shape`, except that a compound names its children's shapes by index. */
export type SceneShape = Exclude<Shape, { type: 'compound' }> | SceneCompound

/** Several shapes that act as one. */
export interface SceneCompound {
  type: 'compound'
  /** `shape` is the index of an earlier entry of `shapes`. */
  children: { shape: number; position?: Vec3Like; rotation?: QuatLike }[]
}

/** Triangles to draw. Their fronts wind anticlockwise. */
export interface SceneGeometry {
  /** x, y, z, x, y, z… */
  vertices: number[]
  /** Three for each triangle. */
  indices: number[]
  /** x, y, z for each vertex. Default: worked out from the triangles. */
  normals?: number[]
  /** u, v for each vertex. */
  uvs?: number[]
}

/** Where the visible mesh of a node comes from. */
export type SceneMesh = ScenePrimitiveMesh | SceneInlineMesh | SceneColliderMesh | SceneModelMesh | SceneGltfMesh

/** How a mesh lies in its node's space, and how it looks. It is scaled, then turned, then moved. */
export interface SceneMeshLook {
  position?: Vec3Like
  rotation?: QuatLike
  /** A negative number mirrors it. */
  scale?: Vec3Like
  /** Red, green and blue from 0 to 1, in sRGB. */
  color?: Vec3Like
  /** Default true. */
  visible?: boolean
}

/**
 * A mesh of the size that Unity gives it, centred on the origin: a `cube` of 1 m; a `sphere` 1 m across; a `capsule` and
 * a `cylinder` 1 m across and 2 m along Y; a `plane` of 10 m that faces +Y; a `quad` of 1 m that faces +Z.
 */
export interface ScenePrimitiveMesh extends SceneMeshLook {
  type: 'primitive'
  primitive: 'cube' | 'sphere' | 'capsule' | 'cylinder' | 'plane' | 'quad'
}

/** A mesh whose triangles are in the scene. */
export interface SceneInlineMesh extends SceneMeshLook {
  type: 'inline'
  /** An index into `geometries`. */
  geometry: number
}

/** The meshes and heightfields in the shape of the node's `Collider`, so that a terrain is stored only once. */
export interface SceneColliderMesh extends SceneMeshLook {
  type: 'collider'
}

/**
 * A mesh in a model file, which the game's resolver fetches. Its vertices are taken as they are in that file, without
 * the transforms of the file's nodes, so `scale` and `rotation` must carry any change of units or of handedness.
 */
export interface SceneModelMesh extends SceneMeshLook {
  type: 'model'
  /** The file's path from the folder that was imported, with forward slashes. */
  file: string
  /** The mesh's name in the file, where that is known. */
  name?: string
  /** The editor's own id for the mesh. */
  id?: string
}

/** A node of the glTF that the scene was imported from. Its object takes the place of the entity. */
export interface SceneGltfMesh {
  type: 'gltf'
  /** An index into the glTF's `nodes`. */
  node: number
  /** Where that node stood in the world of the glTF. With it, an optimised copy of the glTF is drawn right too. */
  pose?: Pick<SceneMeshLook, 'position' | 'rotation' | 'scale'>
  /** False for a mesh that is there only to give a collider its shape. Default true. */
  visible?: boolean
}
