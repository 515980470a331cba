import {
  type ColliderSettings,
  type Contact,
  check,
  type RigidbodySettings,
  type Shape,
  type ShapeInput,
} from '@bitphys/core'
import type { ColliderKind, ObjectCollider } from '@bitphys/three-sync'
import { partition, type Values } from '../values.js'
import type { ElementName } from './entity-group.js'
import type { ManagedEntity } from './managed-entity.js'

/** The callbacks of a `ContactListener`. On a body they hear all of its colliders. The contact is reused. */
export interface ContactProps {
  onContactAdded?: (contact: Contact) => void
  onContactPersisted?: (contact: Contact) => void
  onContactRemoved?: (contact: Contact) => void
}

export interface ColliderSettingProps extends Omit<ColliderSettings, 'shape' | 'rotation'> {
  /** A shape, the kind of shape to fit to the meshes, or `null` for none. Default `'auto'`. */
  shape?: ShapeInput | ColliderKind | null
}

export interface BodySettingProps extends RigidbodySettings, ColliderSettingProps {}

/** The props of a body that are for its collider, and whether a `<Collider>` in the body inherits each. */
const IS_INHERITED: Record<keyof ColliderSettingProps, boolean> = {
  shape: false,
  center: false,
  oneWay: false,
  surfaceVelocity: false,
  enabled: true,
  friction: true,
  restitution: true,
  frictionCombine: true,
  restitutionCombine: true,
  rollingResistance: true,
  density: true,
  sensor: true,
  standIn: true,
  layer: true,
  collidesWith: true,
  ignores: true,
}

export const isColliderProp = (key: string): boolean => Object.hasOwn(IS_INHERITED, key)
export const isInheritedProp = (key: string): boolean => Reflect.get(IS_INHERITED, key) === true
/** Core does not count a collider that has no shape. */
const PLACEHOLDER: Shape = { type: 'sphere', radius: 0.001 }
const isContactProp = (key: string): boolean => /^onContact(Added|Persisted|Removed)$/.test(key)

/** The settings of each component that an element puts on its entity. */
export interface Settings {
  contacts?: Values
  body?: Values
  collider?: Values
}

/** Sorts an element's props by component. Core refuses those that it does not know. */
export function settingsOf(name: ElementName, props: object): Settings {
  const [{ onContactAdded = null, onContactPersisted = null, onContactRemoved = null }, rest] = partition(
    props,
    isContactProp,
  )
  const listens = onContactAdded || onContactPersisted || onContactRemoved
  const contacts = listens
    ? { added: onContactAdded, persisted: onContactPersisted, removed: onContactRemoved }
    : undefined
  if (name === 'Collider') return { contacts, collider: rest }
  if (name === 'Entity') {
    check.settings({})(rest, name)
    return { contacts }
  }
  const [collider, body] = partition(rest, isColliderProp)
  return { contacts, collider, body }
}

const checkKind = /* @__PURE__ */ check.oneOf<ColliderKind>([
  'auto',
  'box',
  'sphere',
  'capsule',
  'cylinder',
  'hull',
  'mesh',
])

/** What to fit to the meshes, if the shape comes from them. */
export function kindOf({ collider, body }: Settings): ColliderKind | undefined {
  const shape = collider && (collider.shape === undefined ? 'auto' : collider.shape)
  return typeof shape === 'string' ? checkKind(shape, body ? 'Rigidbody.shape' : 'Collider.shape') : undefined
}

/**
 * `fitted` is the shape of the meshes, if they have one. Without it, an element that `expectsMeshes` gets a disabled
 * collider, which keeps a body out of the simulation: it would fall through the floor while its model loads.
 */
export function applySettings(
  entity: ManagedEntity,
  settings: Settings,
  fitted: ObjectCollider | undefined,
  expectsMeshes: boolean,
): void {
  const { Rigidbody, Collider, ContactListener } = entity.stage.physics.components
  entity.apply(Rigidbody, settings.body)
  entity.apply(Collider, colliderOf(settings, fitted, expectsMeshes))
  entity.apply(ContactListener, settings.contacts)
}

function colliderOf(
  settings: Settings,
  fitted: ObjectCollider | undefined,
  expectsMeshes: boolean,
): Values | undefined {
  const { collider, body } = settings
  if (!collider || !kindOf(settings)) return body && collider?.shape === null ? undefined : collider
  if (fitted) {
    const offset = check.vector(collider.center ?? [0, 0, 0], 'Collider.center')
    return { ...collider, ...fitted, center: fitted.center.map((value, axis) => value + offset[axis]) }
  }
  // A static or kinematic body falls nowhere, and may be there only to hold a joint.
  const waits = !body || (expectsMeshes && (body.motion ?? 'dynamic') === 'dynamic')
  return waits ? { ...collider, shape: PLACEHOLDER, enabled: false } : undefined
}
