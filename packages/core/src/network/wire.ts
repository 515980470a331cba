// A state as bytes: the mark and the version, its serial, how far back its baseline is (0 for none), its tick, its header,
// and then the entities that differ from the baseline, by rising id.

import { type Physics, simulationOf } from '../api/physics.js'
import * as check from '../base/checks.js'
import { PhysicsError } from '../base/errors.js'
import { areSame, checkRecord, type Stored } from '../scene/json.js'
import { ByteReader, ByteWriter } from './bytes.js'
import { findMotionFault, MOTION_PARTS, NO_MOTION } from './motion.js'
import { MAX_NETWORK_ID } from './network-ids.js'
import { checkPrecision, checkState, type EntityState, type NetworkState, State, type StateHeader } from './state.js'
import { ValueReader, ValueWriter } from './values.js'

const MARK = 0xb9
/** Raise it with any change to the bytes, or to what a library component stores. */
const VERSION = 6
/** Columns of ticks are 32-bit. */
const MAX_TICK = 2 ** 30

// An entity's flags. The lowest four say which of `MOTION_PARTS` follow.
const HAS_MOTION = 16
const ASLEEP = 32
const NODE_FOLLOWS = 64
const REMOVED = 128

/**
 * A new entity is written as its difference from the new one before it, if that has at most this many values. Without a
 * limit, a few bytes could stand for a great many.
 */
const MAX_TEMPLATE_VALUES = 100

/** What is left of `budget` once all values within `value` are counted. It stops counting below 0. */
function spend(value: unknown, budget: number): number {
  let left = budget - 1
  if (typeof value !== 'object' || value === null) return left
  for (const item of Object.values(value)) if (left >= 0) left = spend(item, left)
  return left
}

const asTemplate = (node: Stored): Stored | undefined => (spend(node, MAX_TEMPLATE_VALUES) >= 0 ? node : undefined)

function flagsOf({ node, motion, asleep }: EntityState, old: EntityState | undefined): number {
  let flags = (motion ? HAS_MOTION : 0) | (asleep ? ASLEEP : 0) | (old && areSame(node, old.node) ? 0 : NODE_FOLLOWS)
  const base = old?.motion ?? NO_MOTION
  for (let part = 0; motion && motion !== base && part < MOTION_PARTS.length; part++) {
    const { start, end } = MOTION_PARTS[part]
    for (let at = start; at < end; at++) if (motion[at] !== base[at]) flags |= 1 << part
  }
  return flags
}

function listChanges(entities: readonly EntityState[], olds: readonly EntityState[]) {
  const changes: { entity: EntityState; old?: EntityState; flags: number }[] = []
  let next = 0
  for (const entity of entities) {
    while (olds[next]?.id < entity.id) changes.push({ entity: olds[next++], flags: REMOVED })
    const old = olds[next]?.id === entity.id ? olds[next++] : undefined
    const flags = flagsOf(entity, old)
    if (!old || flags !== flagsOf(old, old)) changes.push({ entity, old, flags })
  }
  while (next < olds.length) changes.push({ entity: olds[next++], flags: REMOVED })
  return changes
}

/**
 * A state as bytes. With a `baseline`, an earlier state that the receiver is known to have, they hold only what differs
 * from that.
 */
export function encodeState(state: NetworkState, baseline?: NetworkState): Uint8Array<ArrayBuffer> {
  const { serial, tick, header, entities } = checkState(state, 'encodeState: state')
  const base = baseline === undefined ? undefined : checkState(baseline, 'encodeState: baseline')
  if (base && base.serial >= serial) check.refuse('encodeState: baseline.serial', `below ${serial}`, base.serial)
  const out = new ByteWriter()
  const values = new ValueWriter(out)
  out.byte(MARK)
  out.byte(VERSION)
  out.unsigned(serial)
  out.unsigned(base ? serial - base.serial : 0)
  out.unsigned(tick)
  values.write(header, base?.header)

  const changes = listChanges(entities, base?.entities ?? [])
  out.unsigned(changes.length)
  let lastId = -1
  let template: Stored | undefined
  for (const { entity, old, flags } of changes) {
    const { id, node, motion = NO_MOTION } = entity
    out.unsigned(id - lastId - 1)
    lastId = id
    out.byte(flags)
    if (flags & NODE_FOLLOWS) values.write(node, old?.node ?? template)
    if (flags & NODE_FOLLOWS && !old) template = asTemplate(node)
    for (let part = 0; part < MOTION_PARTS.length; part++) {
      const { start, end } = MOTION_PARTS[part]
      for (let at = start; at < end && flags & (1 << part); at++) out.signed(motion[at] - (old?.motion?.[at] ?? 0))
    }
  }
  return out.finish()
}

function readMotion(source: ByteReader, flags: number, base: readonly number[], precision: number): number[] {
  const motion = [...base]
  for (let part = 0; part < MOTION_PARTS.length; part++) {
    const { start, end } = MOTION_PARTS[part]
    for (let at = start; at < end && flags & (1 << part); at++) motion[at] += source.signed()
  }
  const fault = findMotionFault(motion, precision)
  return fault ? source.refuse(fault) : motion
}

function readEntities(
  source: ByteReader,
  values: ValueReader,
  base: State | undefined,
  precision: number,
  most: number,
) {
  const olds = base?.entities ?? []
  const entities: EntityState[] = []
  let next = 0
  let id = -1
  let template: Stored | undefined

  function keep(old: EntityState): void {
    const fault = precision !== base?.header.precision && old.motion && findMotionFault(old.motion, precision)
    entities.push(fault ? source.refuse(fault) : old)
  }

  for (let left = source.count(); left > 0 && entities.length <= most; left--) {
    id += source.unsigned() + 1
    if (id > MAX_NETWORK_ID) source.refuse(`${id} is too high for a network id`)
    while (olds[next]?.id < id) keep(olds[next++])
    const old = olds[next]?.id === id ? olds[next++] : undefined
    const flags = source.byte()
    if (!old && !(flags & NODE_FOLLOWS)) source.refuse(`the entity ${id} is neither described nor in the baseline`)
    if (flags === REMOVED) continue
    if (flags & REMOVED || (!(flags & HAS_MOTION) && flags & ~NODE_FOLLOWS)) source.refuse('an entity has bad flags')
    const node = checkRecord(flags & NODE_FOLLOWS ? values.read(old?.node ?? template) : old?.node, 'An entity')
    if (!old) template = asTemplate(node)
    const motion = flags & HAS_MOTION ? readMotion(source, flags, old?.motion ?? NO_MOTION, precision) : undefined
    entities.push({ id, node, motion, asleep: (flags & ASLEEP) !== 0 })
  }
  while (next < olds.length) keep(olds[next++])
  if (entities.length <= most) return entities
  const message = `The state has more entities than maxEntities, which is ${most}: raise it in createPhysics`
  throw new PhysicsError('limit-exceeded', message, { field: 'maxEntities' })
}

function checkHeader(value: unknown): StateHeader {
  const checks = { precision: checkPrecision, origin: check.vector, settings: checkRecord, resources: checkRecord }
  const { precision, resources, origin, settings } = check.settings<Required<StateHeader>>(checks)(value, 'state')
  return {
    precision: check.required(precision, 'state.precision'),
    resources: check.required(resources, 'state.resources'),
    ...(origin && { origin }),
    ...(settings && { settings }),
  }
}

function checkBytes(value: unknown): Uint8Array {
  if (value instanceof ArrayBuffer) return new Uint8Array(value)
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
  return check.refuse('decodeState: bytes', 'a Uint8Array or an ArrayBuffer', value)
}

/**
 * The state that `encodeState` was given. `findBaseline` returns the decoded state of a `serial`, if the bytes need one.
 * It changes nothing, and refuses bytes that are cut off, of another version or out of range.
 */
export function decodeState(
  physics: Physics,
  bytes: Uint8Array | ArrayBuffer,
  findBaseline?: (serial: number) => NetworkState | undefined,
): NetworkState {
  const { maxEntities } = simulationOf(physics).options
  if (findBaseline !== undefined) check.callback(findBaseline, 'decodeState: findBaseline')
  const source = new ByteReader(checkBytes(bytes))
  const values = new ValueReader(source)
  if (source.byte() !== MARK) source.refuse('these are not bytes from encodeState')
  const version = source.byte()
  if (version !== VERSION) {
    source.refuse(`it is of version ${version}, and this bitphys reads version ${VERSION}. Both sides need the same`)
  }
  const serial = source.unsigned()
  const age = source.unsigned()
  const tick = source.unsigned()
  if (age >= serial) source.refuse('its serial is out of range')
  if (tick > MAX_TICK) source.refuse(`${tick} is too high for a tick`)

  const found = age === 0 ? undefined : findBaseline?.(serial - age)
  if (age !== 0 && found?.serial !== serial - age) {
    const message = `The state needs the one with the serial ${serial - age} as its baseline, which findBaseline did not give`
    throw new PhysicsError('invalid-state', message, { field: 'findBaseline', value: serial - age })
  }
  const base = found && checkState(found, 'The result of findBaseline')
  const header = checkHeader(values.read(base?.header))
  const entities = readEntities(source, values, base, header.precision, maxEntities)
  if (source.left > 0) source.refuse(`${source.left} bytes follow its end`)
  return new State(serial, tick, header, entities)
}
