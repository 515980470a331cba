import { check, getWorldTransform, PhysicsError } from '@bitphys/core'
import type { ObjectCollider } from '@bitphys/three-sync'
import type { Key } from 'react'
import { type InstancedMesh, Matrix4, Mesh, type Object3D } from 'three'
import type { Handle } from '../lifecycle/handle.js'
import { evennessOf } from '../meshes/fit-cache.js'
import { MeshWatcher } from '../meshes/mesh-watcher.js'
import { forEachOwnObject, isInstancedMesh } from '../meshes/own-objects.js'
import { given, isEqual, partition, type Values } from '../values.js'
import type { Stage } from '../world/stage.js'
import type { Controller } from './controller.js'
import { ManagedEntity } from './managed-entity.js'
import { Placement } from './placement.js'
import { isPoseProp, type Pose, type PoseProps, poseOf } from './pose.js'
import type { Scope } from './scope.js'
import {
  applySettings,
  type BodySettingProps,
  type ContactProps,
  kindOf,
  type Settings,
  settingsOf,
} from './settings.js'

/** One body of an `<InstancedRigidbodies>`. Its settings override those of the element. */
export interface InstanceProps extends PoseProps, BodySettingProps, ContactProps {
  /** Tells it from the others when the list changes. Default: its index. */
  key?: Key
}

export interface InstancesState {
  instances: readonly InstanceProps[]
  shared: Values
}

interface Instance {
  readonly entity: ManagedEntity
  pose?: Pose
  mesh?: InstancedMesh
  index: number
}

const NAME = 'InstancedRigidbodies'
const NOTHING = /* @__PURE__ */ new Matrix4().makeScale(0, 0, 0)

/** Runs an `<InstancedRigidbodies>`. */
export class InstancesController implements Controller<InstancesState> {
  private readonly byKey = new Map<Key, Instance>()
  private readonly meshes: MeshWatcher
  private state: InstancesState | undefined
  private mesh: InstancedMesh | undefined
  private placement: Placement | undefined

  constructor(
    private readonly stage: Stage,
    private readonly scope: Scope,
    private readonly handle: Handle<readonly number[]>,
  ) {
    this.meshes = new MeshWatcher(scope.group)
  }

  update(state: InstancesState): void {
    const isSame = this.state?.instances === state.instances && isEqual(this.state.shared, state.shared)
    this.state = state
    this.refresh(!isSame)
  }

  watch(): void {
    if (this.scope.group.parent) this.refresh(false)
  }

  dispose(): void {
    this.handle.set(null)
    this.keepOnly(new Set())
  }

  private refresh(hasNewProps: boolean): void {
    if (this.stage.isClosed) return
    const hasNewMesh = this.meshes.poll()
    if (hasNewMesh) this.mesh = findMesh(this.scope.group)
    const { mesh, state } = this
    if (!mesh || !state) return
    this.placement ??= new Placement(this.stage, mesh)
    if (this.placement.measure(mesh)) for (const { entity } of this.byKey.values()) this.placement.carry(entity)
    if (hasNewProps || hasNewMesh) this.reconcile(state, mesh, this.placement)
    mesh.count = this.byKey.size
  }

  private reconcile({ instances, shared }: InstancesState, mesh: InstancedMesh, placement: Placement): void {
    const keys = checkInstances(instances, mesh)
    this.keepOnly(new Set(keys))
    const fits = new Map<string, ObjectCollider | undefined>()
    for (const [index, key] of keys.entries()) {
      const { key: _, ...own } = instances[index]
      const [poseProps, rest] = partition(own, isPoseProp)
      const pose = poseOf(poseProps, `${NAME}.instances[${index}]`)
      const settings = settingsOf('Rigidbody', { ...shared, ...given(rest) })
      const instance = this.byKey.get(key) ?? { entity: new ManagedEntity(this.stage), index }
      this.byKey.set(key, instance)
      const { entity, pose: old } = instance
      if (old) placement.move(entity, old, pose)
      else placement.add(entity, pose)
      instance.pose = pose
      if (entity.isAlive) applySettings(entity, settings, this.fit(entity, settings, mesh, fits), true)
      if (!old) this.scope.add(entity)
      if (instance.mesh !== mesh || instance.index !== index) this.bind(instance, mesh, index)
    }
    this.publish()
  }

  private keepOnly(keys: ReadonlySet<Key>): void {
    for (const [key, { entity }] of this.byKey) {
      if (keys.has(key)) continue
      this.byKey.delete(key)
      this.scope.delete(entity)
      entity.dispose()
    }
  }

  /** The shape of one instance. Those whose scales are uneven in the same way share it. */
  private fit(
    { id }: ManagedEntity,
    settings: Settings,
    mesh: InstancedMesh,
    fits: Map<string, ObjectCollider | undefined>,
  ): ObjectCollider | undefined {
    const kind = kindOf(settings)
    if (!kind) return undefined
    const { scale } = getWorldTransform(this.stage.physics, id)
    const key = kind + evennessOf(new Matrix4().makeScale(...scale))
    if (!fits.has(key)) {
      const single = new Mesh(mesh.geometry, mesh.material)
      single.scale.fromArray(scale)
      fits.set(key, this.stage.fits.fit(single, kind)?.collider)
    }
    return fits.get(key)
  }

  private bind(instance: Instance, mesh: InstancedMesh, index: number): void {
    const { entity } = instance
    Object.assign(instance, { mesh, index })
    const hide = (): void => {
      mesh.setMatrixAt(index, NOTHING)
      mesh.instanceMatrix.needsUpdate = true
    }
    if (!entity.isAlive) return void hide()
    const setPresent = (isPresent: boolean): void => {
      entity.setObject(isPresent ? mesh : undefined)
      if (this.handle.current) Reflect.set(this.handle.current, index, isPresent ? entity.id : 0)
      if (!isPresent) hide()
    }
    entity.setObject(mesh)
    this.stage.view.bindInstance(entity.id, mesh, index, {
      onRemove: () => setPresent(false),
      onReturn: () => setPresent(true),
    })
  }

  private publish(): void {
    const ids = new Array<number>(this.byKey.size)
    for (const { entity, index } of this.byKey.values()) ids[index] = entity.isAlive ? entity.id : 0
    if (!isEqual(ids, this.handle.current)) this.handle.set(ids)
  }
}

function findMesh(root: Object3D): InstancedMesh | undefined {
  const meshes: InstancedMesh[] = []
  forEachOwnObject(root, (object) => isInstancedMesh(object) && meshes.push(object))
  if (meshes.length > 1) check.refuse(`${NAME}.children`, 'one <instancedMesh>', meshes)
  return meshes[0]
}

/** Returns their keys. */
function checkInstances(instances: readonly InstanceProps[], mesh: InstancedMesh): Key[] {
  const field = `${NAME}.instances`
  if (!Array.isArray(instances)) check.refuse(field, 'an array', instances)
  const room = mesh.instanceMatrix.count
  if (instances.length > room) {
    const message = `${field} has ${instances.length}, but the <instancedMesh> was made with room for ${room}`
    throw new PhysicsError('limit-exceeded', message, { field, value: instances })
  }
  const keys = new Set<Key>()
  for (const [index, { key = index }] of instances.entries()) {
    if (keys.has(key)) check.refuse(`${field}[${index}].key`, 'unlike the others', key)
    keys.add(key)
  }
  return [...keys]
}
