import { check, isInPrefab, type LoadedScene, onOriginShift, type SceneMesh } from '@bitphys/core'
import { entityExists } from 'bitecs'
import { Group, type Object3D, Vector3 } from 'three'
import { clone } from 'three/addons/utils/SkeletonUtils.js'
import { checkObject } from '../checks.js'
import { internalsOfView, type ThreeSync } from '../sync/three-sync.js'
import { BreakVisibility } from './break-visibility.js'
import { type GltfMatch, isHalfTurned, type LoadedGltf, matchByPath } from './match-gltf.js'
import { matchImported } from './match-imported.js'
import { RecordedMeshes, type RecordedMeshOptions } from './recorded-meshes.js'

/** Where `bindScene` finds the meshes, and how they look. */
export interface BindSceneOptions extends RecordedMeshOptions {
  /**
   * The glTF that the scene was imported from, or an optimised copy of that. For a scene from Unity, one exported from
   * the same level, which is matched by path. It is cloned, and goes before the meshes that the scene has recorded.
   */
  gltf?: LoadedGltf
  /** Whether a glTF that is matched by path was mirrored along another axis than the scene. Default: detected. */
  halfTurn?: boolean
}

/** Something that is not drawn, or does not move with its body. */
export interface UnmatchedMesh {
  /** In the scene, or in the glTF if there is no `entity`. */
  path: string
  entity: number | null
  message: string
}

/** What draws one load of a scene. */
export interface BoundScene {
  /** Holds all of it: add it to the three.js scene. */
  readonly object: Object3D
  /** Each entity's object, while that entity lives. Those of prefabs are not drawn. */
  readonly objects: ReadonlyMap<number, Object3D>
  readonly unmatched: readonly UnmatchedMesh[]
  /** Pass it to `instantiate`, and the copy of an entity gets a copy of its object. */
  onCopy(source: number, copy: number): void
  /** Ends the bindings, takes `object` out of its parent, and frees the geometries and materials that were made. */
  dispose(): void
}

const checkGltf: check.Check<LoadedGltf> = (value, field) => {
  const isGltf = (given: unknown): given is LoadedGltf => Boolean(Object(given).parser?.associations)
  if (!isGltf(value)) return check.refuse(field, 'what GLTFLoader gives, with its scene and parser', value)
  checkObject(value.scene, `${field}.scene`)
  return value
}

function checkOptions(options: BindSceneOptions): BindSceneOptions {
  return check.settings<BindSceneOptions>({
    gltf: checkGltf,
    halfTurn: check.boolean,
    resolve: check.callback<NonNullable<BindSceneOptions['resolve']>>,
    material: check.callback<NonNullable<BindSceneOptions['material']>>,
  })(options, 'bindScene')
}

/** Wraps an object that is offset from its node, since a binding overwrites its object's whole pose. */
function hold(object: Object3D): Object3D {
  const { position, quaternion, scale } = object
  const isAtOrigin = position.lengthSq() === 0 && quaternion.w === 1 && scale.x === 1 && scale.y === 1 && scale.z === 1
  return isAtOrigin ? object : new Group().add(object)
}

/** Takes the matched objects out of the glTF, so that removing one entity hides no other, and puts the rest in place. */
function takeApart(match: GltfMatch, loaded: LoadedScene, isTurned: boolean): Map<number, Object3D> {
  const angle = isTurned ? Math.PI : 0
  match.root.position.fromArray(loaded.pose.position)
  match.root.quaternion.fromArray(loaded.pose.rotation)
  match.root.rotateY(angle)
  // Taking children out one by one would search a long list for each.
  const taken = new Set(match.objects.values())
  for (const parent of new Set(Array.from(taken, (object) => object.parent))) {
    if (parent) parent.children = parent.children.filter((child) => !taken.has(child))
  }
  const objects = new Map<number, Object3D>()
  for (const [node, object] of match.objects) {
    object.parent = null
    object.position.set(0, 0, 0)
    object.rotation.set(0, angle, 0)
    object.scale.set(1, 1, 1)
    const offset = match.offsets.get(node)
    if (offset) {
      // A matrix of its own can hold a shear.
      object.matrixAutoUpdate = false
      object.matrix.copy(offset).decompose(object.position, object.quaternion, object.scale)
    }
    objects.set(node, offset ? new Group().add(object) : hold(object))
  }
  return objects
}

function explain(mesh: SceneMesh, hasGltf: boolean): string {
  if (mesh.type === 'gltf') {
    if (!hasGltf) return 'its mesh is in a glTF: pass that as gltf'
    const advice = ', nor one that has just its name. Have the optimiser keep named nodes, as gltfpack -kn does'
    return `the glTF has no node ${mesh.node} in its scene${mesh.pose ? advice : ''}`
  }
  if (mesh.type === 'collider') return 'it is drawn as its collider, which has no mesh or heightfield'
  const what = mesh.type === 'model' ? `its mesh ${mesh.name ?? mesh.id ?? ''} of ${mesh.file}` : 'its mesh'
  return `${what} was not given by resolve${hasGltf ? ', and the glTF has nothing at this path' : ''}`
}

/** The object of each entity, and what has none. */
function makeObjects(loaded: LoadedScene, options: BindSceneOptions, meshes: RecordedMeshes) {
  const { nodes } = loaded.scene
  const { gltf } = options
  const isOwnGltf = nodes.some((node) => node.mesh?.type === 'gltf')
  const match = gltf && (isOwnGltf ? matchImported : matchByPath)(gltf, nodes)
  const fromGltf = match && takeApart(match, loaded, !isOwnGltf && (options.halfTurn ?? isHalfTurned(match, nodes)))
  const stray = 'the scene has no node at this path, so it moves only with what is above it'
  const unmatched: UnmatchedMesh[] = match?.strays.map((path) => ({ path, entity: null, message: stray })) ?? []

  const objects = new Map<number, Object3D>()
  for (const [node, { name = '', mesh }] of nodes.entries()) {
    const entity = loaded.entities[node]
    const recorded = mesh?.type === 'gltf' ? undefined : mesh
    const made = recorded && !fromGltf?.has(node) ? meshes.make(recorded, entity, node) : undefined
    const object = made ? Object.assign(hold(made), { name }) : fromGltf?.get(node)
    if (object) objects.set(entity, Object.assign(object, { visible: mesh?.visible ?? object.visible }))
    else if (mesh) unmatched.push({ path: loaded.pathOf(entity) ?? '', entity, message: explain(mesh, Boolean(gltf)) })
  }
  return { objects, unmatched, rest: match?.root }
}

/** Makes a level visible. Call it straight after `loadScene`, while all of its entities are there. */
export function bindScene(view: ThreeSync, loaded: LoadedScene, options: BindSceneOptions = {}): BoundScene {
  const { physics } = internalsOfView(view, 'bindScene: view')
  if (!Array.isArray(loaded?.entities)) check.refuse('bindScene: loaded', 'what loadScene returned', loaded)
  const meshes = new RecordedMeshes(loaded.scene, checkOptions(options))
  const { objects, unmatched, rest } = makeObjects(loaded, options, meshes)
  const group = new Group()
  if (rest) group.add(rest)
  // No entity carries what is left of a glTF.
  const stopShifting =
    rest &&
    onOriginShift(physics, (offset) => {
      rest.position.sub(new Vector3(...offset))
      rest.updateMatrix()
    })
  let isDisposed = false

  function onRemove(entity: number, object: Object3D): void {
    objects.delete(entity)
    object.removeFromParent()
  }

  function onReturn(entity: number, object: Object3D): void {
    if (isDisposed) {
      view.unbind(entity)
      object.removeFromParent()
    } else objects.set(entity, object)
  }

  function draw(entity: number, object: Object3D): void {
    objects.set(entity, object)
    if (!isInPrefab(physics, entity)) group.add(object)
    view.bind(entity, object, { onRemove, onReturn })
  }

  for (const [entity, object] of objects) {
    if (entityExists(physics.world, entity)) draw(entity, object)
    else objects.delete(entity)
  }
  const breaks = loaded.scene.nodes.some(({ components }) => components?.Destructible || components?.Debris)
  const breakVisibility = breaks ? new BreakVisibility(physics, objects) : undefined
  if (breakVisibility)
    for (const entity of loaded.entities) if (entityExists(physics.world, entity)) breakVisibility.begin(entity)

  return {
    object: group,
    objects,
    unmatched,
    onCopy(source, copy) {
      const object = objects.get(source)
      if (object) draw(copy, clone(object))
    },
    dispose() {
      isDisposed = true
      stopShifting?.()
      breakVisibility?.stop()
      for (const entity of objects.keys()) view.unbind(entity)
      objects.clear()
      group.removeFromParent()
      meshes.dispose()
    },
  }
}
