import { check, getMotion, onDispose, onRenderTransforms, onRestore, type Physics, PhysicsError } from '@bitphys/core'
import { hasComponent, observe, onAdd, onRemove } from 'bitecs'
import type { BatchedMesh, InstancedMesh, Object3D } from 'three'
import { checkEntity, checkObject } from '../checks.js'
import { BatchedBinding, hasInstance } from './batched-binding.js'
import type { Binding, BindingCallback, BindOptions, OnRemove } from './binding.js'
import { BindingTable } from './binding-table.js'
import { DrawnPoses } from './drawn-poses.js'
import { installFollowers } from './followers.js'
import { InstanceBatch } from './instance-batch.js'
import { InstanceBinding, Instances } from './instance-binding.js'
import { ObjectBinding } from './object-binding.js'
import { isRemote, type Source, slotMaskOf } from './source.js'
import { Spaces } from './spaces.js'

/** Keeps three.js objects where their entities are. */
export interface ThreeSync {
  /**
   * Draws `object` at the entity's world position, rotation and scale, under any three.js parent. An entity has one
   * binding and an object has one entity, so this replaces what either had.
   */
  bind(entity: number, object: Object3D, options?: BindOptions): void
  /** Like `bind`, for one instance of a mesh. */
  bindInstance(entity: number, mesh: InstancedMesh | BatchedMesh, index: number, options?: BindOptions): void
  /** Ends the entity's binding, if it has one, and leaves its object or instance where it is. */
  unbind(entity: number): void
  /**
   * The other direction: at the start of each frame, gives a kinematic entity the world position and rotation of an
   * animated object or a bone as its target. Returns the function that stops it.
   */
  follow(entity: number, object: Object3D): () => void
  /** Writes what has moved. Call it after `physics.update` or `remote.update`, and before rendering. */
  update(): void
  /** Ends all bindings and leaves their objects where they are. Disposing the `physics` does this too. */
  dispose(): void
}

/** What a binding that is made elsewhere, such as a ragdoll's, needs from its view. */
export interface ViewInternals {
  physics: Physics
  poses: DrawnPoses
  spaces: Spaces
  /** Run at the end of each `update`. */
  afterUpdate: Set<() => void>
  /** As `bind`, with any binding. */
  attach(binding: Binding, options: BindOptions, call: string): void
}

const NO_OPTIONS: BindOptions = {}

const viewInternals = /* @__PURE__ */ new WeakMap<ThreeSync, ViewInternals>()

export function internalsOfView(view: ThreeSync, field: string): ViewInternals {
  return (
    viewInternals.get(view) ?? check.refuse(field, 'what createThreeSync returned for a physics on this thread', view)
  )
}

/**
 * Makes a view that draws a world with three.js: a `physics`, or the `remote` of one in a worker. `options` are the defaults
 * for its bindings.
 */
export function createThreeSync(source: Source, options: BindOptions = {}): ThreeSync {
  const defaults = checkOptions(options, 'createThreeSync')
  const physics = isRemote(source) ? undefined : source
  const capacity = source.maxEntities + 1
  const mask = slotMaskOf(source)

  const bindings = new BindingTable(source)
  const instances = new Instances(capacity, mask)
  /** The slots that are to be written, and by slot the entity of each, or 0. */
  const stale = new Int32Array(capacity)
  const staleEntities = new Int32Array(capacity)
  let staleCount = 0
  const status = { isDisposed: false }

  const poses = new DrawnPoses(source)
  const spaces = new Spaces(poses, markStale, capacity, mask)
  const followers = physics && installFollowers(physics)
  const batches = new WeakMap<Object3D, InstanceBatch>()
  const batchedOwners = new WeakMap<BatchedMesh, Map<number, number>>()
  const unfinished: InstanceBatch[] = []
  const afterUpdate = new Set<() => void>()

  const entityRemoved = (entity: number): void => bindings.entityRemoved(entity)
  const subscriptions = isRemote(source)
    ? [
        source.onDispose(dispose),
        source.onRenderTransforms(entitiesMoved),
        source.addEntityListener({ removed: entityRemoved }),
      ]
    : [
        onDispose(source, dispose),
        onRestore(source, () => bindings.bringBack(source)),
        onRenderTransforms(source, entitiesMoved),
        observe(source.world, onAdd(source.components.Transform), (entity) => entityAdded(source, entity)),
        observe(source.world, onRemove(source.components.Transform), entityRemoved),
      ]

  function markStale(entity: number): void {
    const slot = entity & mask
    if (staleEntities[slot] === 0) stale[staleCount++] = slot
    staleEntities[slot] = entity
  }

  function entitiesMoved(entities: Int32Array, count: number): void {
    poses.frameEnded()
    for (let i = 0; i < count; i++) {
      markStale(entities[i])
      spaces.entityMoved(entities[i])
    }
  }

  function entityAdded(physics: Physics, entity: number): void {
    poses.entityAdded(entity)
    bindings.entityAdded(physics, entity)
  }

  function checkLive(): void {
    if (status.isDisposed) throw new PhysicsError('disposed', 'This three.js view has been disposed')
  }

  function attach(binding: Binding, options: BindOptions, call: string): void {
    checkLive()
    bindings.add(binding, options === NO_OPTIONS ? defaults : { ...defaults, ...checkOptions(options, call) })
  }

  function bind(entity: number, object: Object3D, options = NO_OPTIONS): void {
    checkLive()
    checkEntity(source, entity, 'bind.entity')
    checkObject(object, 'bind.object')
    attach(new ObjectBinding(entity, object, spaces), options, 'bind')
  }

  function bindInstance(entity: number, mesh: InstancedMesh | BatchedMesh, index: number, options = NO_OPTIONS): void {
    checkLive()
    checkEntity(source, entity, 'bindInstance.entity')
    if (!batches.has(mesh)) checkObject(mesh, 'bindInstance.mesh', ['InstancedMesh', 'BatchedMesh'])
    attach(
      'isBatchedMesh' in mesh ? linkBatched(entity, mesh, index) : linkInstanced(entity, mesh, index),
      options,
      'bindInstance',
    )
  }

  function linkBatched(entity: number, mesh: BatchedMesh, index: number): Binding {
    if (!hasInstance(mesh, index)) check.refuse('bindInstance.index', 'an id that addInstance returned', index)
    const owners = batchedOwners.get(mesh) ?? new Map<number, number>()
    batchedOwners.set(mesh, owners)
    return new BatchedBinding(entity, mesh, index, spaces, owners)
  }

  function linkInstanced(entity: number, mesh: InstancedMesh, index: number): Binding {
    check.wholeNumber(0, mesh.instanceMatrix.count - 1)(index, 'bindInstance.index')
    let batch = batches.get(mesh)
    if (!batch) {
      batch = new InstanceBatch(mesh, unfinished)
      batches.set(mesh, batch)
    }
    return new InstanceBinding(entity, batch, index, spaces, instances)
  }

  function unbind(entity: number): void {
    if (!status.isDisposed) bindings.unbind(entity)
  }

  function follow(entity: number, object: Object3D): () => void {
    checkLive()
    if (!physics || !followers) {
      throw new PhysicsError('invalid-state', "follow needs a physics on this thread: send the object's pose as input")
    }
    checkEntity(physics, entity, 'follow.entity')
    checkObject(object, 'follow.object')
    if (hasComponent(physics.world, entity, physics.components.Rigidbody) && getMotion(physics, entity) === 'dynamic') {
      const message = "follow.entity is a dynamic body; give its Rigidbody the motion 'kinematic'"
      throw new PhysicsError('invalid-value', message, { field: 'follow.entity', value: entity, entity })
    }
    return followers.add(entity, { object, view: status })
  }

  function update(): void {
    checkLive()
    spaces.refresh()
    for (let i = 0; i < staleCount; ) {
      const slot = stale[i++]
      const entity = staleEntities[slot]
      staleEntities[slot] = 0
      const batch = instances.batches[slot]
      if (!batch) {
        bindings.get(entity)?.write(poses.read(entity))
        continue
      }
      batch.write(instances.indices[slot], poses.read(entity))
      for (const end = batch.writeRun(stale, i, staleCount, instances, poses); i < end; i++) staleEntities[stale[i]] = 0
    }
    staleCount = 0
    for (let batch = unfinished.pop(); batch; batch = unfinished.pop()) batch.finish()
    for (const run of afterUpdate) run()
  }

  function dispose(): void {
    if (status.isDisposed) return
    status.isDisposed = true
    for (const unsubscribe of subscriptions) unsubscribe()
    bindings.clear()
  }

  const view = { bind, bindInstance, unbind, follow, update, dispose }
  if (physics) viewInternals.set(view, { physics, poses, spaces, afterUpdate, attach })
  return view
}

const checkOptions = /* @__PURE__ */ check.settings<BindOptions>({
  onRemove: checkOnRemove,
  onReturn: check.callback<BindingCallback>,
})

function checkOnRemove(value: unknown, field: string): OnRemove {
  if (typeof value === 'function') return check.callback<BindingCallback>(value, field)
  return value === 'remove' || value === 'keep' ? value : check.refuse(field, "'remove', 'keep' or a function", value)
}
