import {
  type Backend,
  type Contact,
  forEachContact,
  getBodyId,
  getJointState,
  getStats,
  getWorldTransform,
  installCharacters,
  installDestructibles,
  installImpactDamage,
  installProjectiles,
  installRagdolls,
  isSleeping,
  onJointBreak,
  type PhysicsError,
  type PhysicsOptions,
} from '@bitphys/core'
import { addComponents, getAllEntities, hasComponent, Prefab, type World } from 'bitecs'
import { seededRandom } from '../parity/context.js'
import { createJointRig } from '../parity/joints/joint-rig.js'
import { fieldsOf, Recorder } from './recorder.js'

const FRAMES_PER_CHECKPOINT = 60
/** Questions make core apply its pending changes, so most frames go without any. */
const FRAMES_BETWEEN_QUESTIONS = 15

const CONTACT =
  'self other selfBody otherBody otherLayer otherRemoved sensor point normal selfVelocity otherVelocity approachSpeed impulse'
const DAMAGE =
  'entity collider cause source sourceBody sourceLayer amount point normal impulse approachSpeed velocity angularVelocity sourceVelocity'

/** No other whole number in a scene is as large. */
const isVersionedId = (value: number) => (value | 0) === value && Math.abs(value) >= 2 ** 30

/** A world in which all that a game can see is recorded. In a given one with versioned ids, an id counts as its slot. */
export async function createStage(backend: Backend, options: Partial<PhysicsOptions> = {}, givenWorld?: World) {
  /** What the scene itself changes as it plays. */
  const memory: object[] = []
  const remember = <T extends object>(values: T) => {
    memory.push(values)
    return values
  }
  const errors = remember<PhysicsError[]>([])
  const control = { isRecording: true, beforeFrame: (_frame: number) => {} }
  const onError = (error: PhysicsError) => {
    errors.push(error)
    hear('errors', error.code, error.entity)
  }
  const rig = await createJointRig(backend, { maxEntities: 1024, onError, ...options }, givenWorld)
  const { physics, world, Transform, RenderTransform, Collider, Rigidbody, Joint, slotOf } = rig
  const recorder = new Recorder((value) => (givenWorld && isVersionedId(value) ? slotOf(value) : value))
  const nextRandom = seededRandom(1)
  const drawn: number[] = []
  const draws = remember({ count: 0 })
  const random = () => (drawn[draws.count++] ??= nextRandom())
  const happened = remember(new Set<string>())
  const watched: [channel: string, store: object][] = [
    ['bodies', Transform],
    ['bodies', Rigidbody],
    ['bodies', Collider],
    ['drawn', RenderTransform],
  ]
  let frame = 0

  /** Notes that something happened, for the scene's `shows`. */
  function note(what: string, isSo: unknown = true) {
    if (isSo) happened.add(what)
  }

  function hear(channel: string, what: string, ...values: unknown[]) {
    note(what)
    if (control.isRecording) recorder.add(channel, frame, what, values)
  }

  /** Contact callbacks that record what they hear as "NAME added" and so on. */
  function listener(name: string) {
    const on = (type: string) => (contact: Contact) =>
      hear('contacts', `${contact.sensor ? 'sensor ' : ''}${name} ${type}`, fieldsOf(contact, CONTACT))
    return { added: on('added'), persisted: on('persisted'), removed: on('removed') }
  }

  function recordLiveFields(entities: number[]) {
    for (const [channel, store] of watched) {
      const fields = Object.keys(store).sort()
      const values: number[] = []
      for (const entity of entities) {
        if (!hasComponent(world, entity, store)) continue
        values.push(entity)
        for (const field of fields) values.push(store[field][slotOf(entity)])
      }
      recorder.add(channel, values)
    }
  }

  function recordAnswers(entities: number[]) {
    for (const entity of entities) {
      if (hasComponent(world, entity, Prefab)) continue
      if (hasComponent(world, entity, Transform)) recorder.add('bodies', getWorldTransform(physics, entity))
      if (hasComponent(world, entity, Rigidbody) && getBodyId(physics, entity))
        recorder.add('bodies', getBodyId(physics, entity), isSleeping(physics, entity))
      if (hasComponent(world, entity, Joint))
        recorder.add('joints', fieldsOf(getJointState(physics, entity), 'angles offsets force torque active'))
    }
    forEachContact(physics, (contact) => recorder.add('contacts', fieldsOf(contact, 'self other point normal')))
    recorder.add('stats', fieldsOf(getStats(physics), 'bodies awakeBodies contacts slices ticks'))
  }

  physics.addContactListener(listener('contact'))
  onJointBreak(physics, (event) => hear('joints', 'joint broke', fieldsOf(event, 'joint point')))

  return {
    ...rig,
    backend,
    random,
    memory,
    remember,
    control,
    errors,
    happened,
    note,
    hear,
    listener,
    /** Three seeded numbers between ±`reach`. */
    scatter: (reach: number) => [0, 1, 2].map(() => (random() * 2 - 1) * reach),
    add: (entity: number, ...components: object[]) => addComponents(world, entity, ...components),
    /** Does something in the `onTick` phase of one tick. */
    at: (when: number, act: () => void) => physics.onTick((_, tick) => tick === when && act()),

    /** Installs every feature, and records its events and live fields. */
    installFeatures() {
      const damage = installImpactDamage(physics)
      const destructibles = installDestructibles(physics)
      const projectiles = installProjectiles(physics)
      const ragdolls = installRagdolls(physics)
      const characters = installCharacters(physics)
      watched.push(['damage', damage.Health], ['bodies', projectiles.Projectile], ['characters', characters.Character])
      damage.onDamage((event) => hear('damage', `damage by ${event.cause}`, fieldsOf(event, DAMAGE)))
      damage.onDeath((event) => hear('damage', `death by ${event.cause}`, fieldsOf(event, DAMAGE)))
      destructibles.onShatter((event) =>
        hear('damage', `shatter by ${event.cause}`, fieldsOf(event, 'entity pieces source point impulse')),
      )
      projectiles.onProjectileHit((hit) =>
        hear('damage', 'projectile hit', fieldsOf(hit, 'entity point normal impulse')),
      )
      ragdolls.onRagdollChange((event) =>
        hear('ragdolls', `${event.previous} to ${event.state}`, fieldsOf(event, 'entity hitboxes')),
      )
      characters.onCrush((event) => hear('characters', 'crush', fieldsOf(event, 'entity depth')))
      return { ...damage, ...destructibles, ...projectiles, ...ragdolls, ...characters }
    },

    /** Runs frames and records each. `runFrame` is given the frame's number. */
    play(frames: number, runFrame: (frame: number) => void = () => physics.tick()) {
      for (const end = frame + frames; frame < end; ) {
        control.beforeFrame(frame)
        runFrame(frame++)
        const entities = [...getAllEntities(world)].sort((a, b) => slotOf(a) - slotOf(b))
        recordLiveFields(entities)
        if (frame % FRAMES_BETWEEN_QUESTIONS === 0) recordAnswers(entities)
        if (frame % FRAMES_PER_CHECKPOINT === 0) recorder.checkpoint(`to frame ${String(frame).padStart(3)}`)
      }
    },

    /** The text of the stored file. */
    finish() {
      recorder.checkpoint('to the end  ')
      return `${recorder.lines.join('\n')}\n`
    },
  }
}

export type Stage = Awaited<ReturnType<typeof createStage>>

export interface GoldenScene {
  options?: Partial<PhysicsOptions>
  /** What must have been noted or heard by the end, so that the hashes cover it. */
  shows: string[]
  /** The codes of the errors that it causes on purpose, in order. */
  errors?: string[]
  /** Builds the world and plays it. `other` is the backend that it does not start on. */
  run(stage: Stage, other: Backend): void | Promise<void>
}
