import { addComponent, addComponents } from 'bitecs'
import {
  afterTargets,
  check,
  createMover,
  createSurroundings,
  defineComponent,
  getGravity,
  isInPrefab,
  math,
  type Physics,
  PhysicsError,
  reportError,
  takeImpulses,
} from '../../api/index.js'
import { bodyOf, capsuleOf, findConflict, removeBody, standUp } from './body.js'
import {
  type CharacterComponent,
  type CharacterSettings,
  type CheckedSettings,
  type Crush,
  checkCharacter,
  checkProportions,
} from './character.js'
import { createFields, readMove, writeMove, writeState } from './fields.js'
import { advanceCharacter } from './motor.js'
import { Tick, Walker } from './walker.js'

const { add, addScaled, createPose, dot, readQuat, readVector, vec3 } = math

/** What `installCharacters` returns. */
export interface Characters {
  /** A kinematic capsule that walks. Its entity's position is at its feet. */
  readonly Character: CharacterComponent
  /** Hears on every tick of each character that is being crushed. Returns the function that removes it. */
  onCrush(callback: (crush: Crush) => void): () => void
}

/** A position that differs by less than this share of its size has only been rounded by a `Transform`. */
const SINGLE_PRECISION = 2 ** -22
/** The settings that its `Collider` is made from. */
const CAPSULE_SETTINGS = ['enabled', 'radius', 'layer', 'collidesWith', 'ignores'] as const

const pose = createPose()
const travel = vec3()

class Crowd implements Characters {
  readonly Character: CharacterComponent
  readonly walkers = new Map<number, Walker>()
  /** In the order of their ids, which is the order in which they move; `undefined` after a change. */
  private ordered: Walker[] | undefined
  private readonly stopsOfImpulses = new Map<number, () => void>()
  private readonly listeners = new Set<{ callback: (crush: Crush) => void }>()
  private readonly tick: Tick

  constructor(private readonly physics: Physics) {
    this.tick = new Tick(physics, createSurroundings(physics))
    this.Character = defineComponent(physics, {
      name: 'Character',
      live: createFields(physics.maxEntities + 1),
      check: checkCharacter,
      add: (entity) => this.add(entity),
      set: (entity, settings) => this.set(entity, settings),
      get: (entity) => this.get(entity),
      remove: (entity) => this.remove(entity),
    })
    afterTargets(physics, (dt) => this.advance(dt))
  }

  readonly onCrush = (callback: (crush: Crush) => void): (() => void) => {
    const listener = { callback: check.callback<typeof callback>(callback, 'onCrush') }
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  private add(entity: number): void {
    const { physics } = this
    const conflict = findConflict(physics, entity)
    if (conflict) throw conflict
    const walker = new Walker(entity, createMover(physics, entity))
    const { external } = walker
    this.walkers.set(entity, walker)
    this.ordered = undefined
    const stop = takeImpulses(physics, entity, (impulse) => {
      if (walker.values.enabled) addScaled(external, external, impulse, 1 / walker.values.mass)
    })
    this.stopsOfImpulses.set(entity, stop)
    addComponent(physics.world, entity, physics.components.Transform)
    this.embody(walker)
    writeMove(this.Character, walker)
    writeState(this.Character, walker)
  }

  private embody({ entity, values, height }: Walker): void {
    addComponents(this.physics.world, entity, bodyOf(this.physics, values), capsuleOf(this.physics, values, height))
  }

  private set(entity: number, { move, airVelocity, externalVelocity, ...changes }: CheckedSettings): void {
    const walker = this.walkers.get(entity)
    if (!walker) return
    const { physics } = this
    const old = walker.values
    const values = { ...old, ...changes }
    checkProportions(values)
    // Growing waits for room, unless it has yet to find its place.
    const height = walker.isPlaced ? values.height : Math.max(Math.min(walker.height, values.height), 2 * values.radius)
    if (height !== walker.height || CAPSULE_SETTINGS.some((name) => values[name] !== old[name])) {
      addComponent(physics.world, entity, capsuleOf(physics, values, height))
    }
    if (values.mass !== old.mass) addComponent(physics.world, entity, bodyOf(physics, values))
    walker.height = height
    walker.configure(values)
    if (values.enabled !== old.enabled) walker.stop()
    if (airVelocity && walker.isGrounded && dot(airVelocity, airVelocity) > 0) walker.leaveGround(0)
    if (airVelocity) readVector(walker.air, airVelocity)
    if (externalVelocity) readVector(walker.external, externalVelocity)
    if (move) readVector(walker.move, move)
    if (move) writeMove(this.Character, walker)
    writeState(this.Character, walker)
  }

  private get(entity: number): CharacterSettings {
    const walker = this.walkers.get(entity)
    if (!walker) return {}
    const { values, move, air, external } = walker
    readMove(this.physics, this.Character, walker)
    return {
      ...values,
      collidesWith: values.collidesWith && [...values.collidesWith],
      ignores: [...values.ignores],
      move: [...move],
      airVelocity: [...air],
      externalVelocity: [...external],
    }
  }

  private remove(entity: number): void {
    const isStaying = this.walkers.get(entity)?.mover.release()
    this.stopsOfImpulses.get(entity)?.()
    this.stopsOfImpulses.delete(entity)
    this.walkers.delete(entity)
    this.ordered = undefined
    if (isStaying) removeBody(this.physics, entity)
  }

  private advance(dt: number): void {
    if (this.walkers.size === 0) return
    const { physics, tick } = this
    this.ordered ??= [...this.walkers.values()].sort((a, b) => a.entity - b.entity)
    const { ordered } = this
    tick.dt = dt
    tick.gravity = getGravity(physics)[1]
    for (let i = 0; i < ordered.length; i++) this.locate(ordered[i])
    for (let i = 0; i < ordered.length; i++) this.move(ordered[i])
    for (let i = 0; i < ordered.length; i++) if (ordered[i].crusher !== 0) this.tell(ordered[i])
  }

  /** Takes in where the game has put it, and shows the others where its platform will take it. */
  private locate(walker: Walker): void {
    const { mover, position, ground } = walker
    walker.crusher = 0
    if (!mover.isSimulated) return
    mover.readPose(pose)
    readQuat(walker.pose.rotation, pose.rotation)
    const rounding = SINGLE_PRECISION * (1 + Math.abs(position[0]) + Math.abs(position[1]) + Math.abs(position[2]))
    const shift = math.length(math.subtract(travel, pose.position, position))
    if (walker.isPlaced || shift > rounding) {
      walker.forgetPlace()
      readVector(position, pose.position)
    }
    if (!walker.isGrounded || ground.motion === 'static') return
    add(pose.position, position, this.tick.around.getTravel(travel, ground.entity, position, this.tick.dt))
    mover.moveTo(pose, walker.velocity, walker.lift)
  }

  private move(walker: Walker): void {
    const { physics, tick, Character } = this
    try {
      if (!walker.mover.isSimulated) {
        this.idle(walker)
        return
      }
      readMove(physics, Character, walker)
      tick.around.begin(walker.entity)
      if (walker.height < walker.values.height) standUp(tick, walker)
      advanceCharacter(tick, walker)
      writeState(Character, walker)
    } catch (thrown) {
      reportError(physics, thrown, walker.entity)
    }
  }

  /** It is disabled or in a prefab, or else its body has been made unfit, which is undone. */
  private idle(walker: Walker): void {
    const { physics } = this
    const { entity } = walker
    if (!walker.isPlaced) {
      walker.stop()
      writeState(this.Character, walker)
    }
    if (!walker.values.enabled || isInPrefab(physics, entity)) return
    const conflict = findConflict(physics, entity)
    if (!conflict) return
    this.embody(walker)
    throw conflict
  }

  private tell(walker: Walker): void {
    const crush: Crush = { entity: walker.entity, other: walker.crusher, depth: walker.crushDepth }
    for (const { callback } of [...this.listeners]) {
      try {
        if (this.walkers.get(walker.entity) === walker) callback(crush)
      } catch (thrown) {
        reportError(this.physics, thrown, walker.entity)
      }
    }
  }
}

const installed = /* @__PURE__ */ new WeakMap<Physics, Crowd>()

/** Switches characters on. Calling it again returns the same. */
export function installCharacters(physics: Physics): Characters {
  const crowd = installed.get(physics) ?? new Crowd(physics)
  installed.set(physics, crowd)
  return crowd
}

export function requireWalker(physics: Physics, entity: number, name: string): Walker {
  const walker = installed.get(physics)?.walkers.get(entity)
  if (!walker) throw new PhysicsError('no-body', `${name} needs an entity with a Character`, { entity })
  return walker
}
