import { STATE_ANGULAR, STATE_STRIDE } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import { expm1 } from '../../base/math/portable.js'
import { createPose, createScaledPose } from '../../base/math/pose.js'
import { multiplyQuats, quat, rotate, rotateBack, turnBetween } from '../../base/math/quaternion.js'
import type { Quat, Vec3, Vec3Input } from '../../base/math/types.js'
import {
  addScaled,
  clampLength,
  cross,
  dot,
  length,
  multiply,
  normalize,
  readVector,
  scale,
  setVector,
  subtract,
  vec3,
} from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { BodyRecord } from '../../state/bodies/body-table.js'
import { mobility, spinFrom } from '../../state/bodies/inertia.js'
import type { Plain } from '../../state/components/plain.js'
import type { FeatureKey } from '../../tick/features.js'
import type { Simulation } from '../../tick/simulation.js'
import { getContacts } from '../contacts/ground.js'
import { checkPose, type WorldPose } from '../hierarchy/operations.js'
import { followShifts } from '../origin/origin.js'
import { type Physics, simulationOf } from '../physics.js'
import { requireDynamicBody } from './operations.js'

/** Where and how strongly `grab` holds a body. */
export interface GrabOptions {
  /** The point of the body that is held, in world space. Default: the origin of its entity. */
  point?: Vec3Input
  /** Newtons. Default: what accelerates the body at 100 m/s². */
  maxForce?: number
  /** Newton-metres. Default: `maxForce` at the body's radius of gyration. */
  maxTorque?: number
  /** Metres. A body that has fallen further behind its target, and then gets stuck, is let go. Default 2. */
  breakDistance?: number
  /** Default false: the body is not pulled against a character, and is let go if one stands on it, so none can fly by it. */
  pushesCharacters?: boolean
}

/** A hold on a dynamic body. */
export interface Grab {
  /** False once it is released or has let go by itself, or the body is gone or no longer dynamic. */
  readonly held: boolean
  /** Where the held point should be, and how the body's entity should be turned. Without a rotation it dangles. */
  setTarget(pose: WorldPose): void
  /** Lets go. The body keeps its velocity, which is how to throw it. */
  release(): void
}

/** m/s². */
const DEFAULT_ACCELERATION = 100
/** Per second: how quickly the last of an error is closed. */
const STIFFNESS = 25
/** The share of its strength that the hold plans to brake with, so that it does not overshoot. */
const BRAKING = 0.5
/** Per second: how quickly a dangling body stops swinging. */
const DANGLE_DAMPING = 4
const SOLVER_PASSES = 8
/** Metres. */
const DEFAULT_BREAK_DISTANCE = 2
/** A body that has fallen behind has caught up within this share of `breakDistance`. */
const CAUGHT_UP_SHARE = 0.1
/** It is stuck if it has run into something, and comes on at less than this share of the planned speed, for these seconds. */
const STUCK_SHARE = 0.1
const STUCK_TIME = 0.5
const LET_GO = Number.POSITIVE_INFINITY
/** The cosine of the angle within which a contact's normal faces the pull that it blocks, or the feet that it bears. */
const HEAD_ON = 0.3

const checkGrabOptions = check.settings<Plain<GrabOptions>>({
  point: check.vector,
  maxForce: check.positive,
  maxTorque: check.positive,
  breakDistance: check.positiveOrInfinite,
  pushesCharacters: check.boolean,
})

const pose = createPose()
const entityPose = createScaledPose()
const wantedAxes = quat()
const arm = vec3()
const error = vec3()
const spin = vec3()
const impulse = vec3()
const twist = vec3()
const spare = vec3()
const gap = vec3()
const moverPose = createPose()

/** Turns an error into the velocity that closes it as fast as `acceleration` can stop it again. */
function approach(gap: Vec3, acceleration: number, dt: number): Vec3 {
  const distance = normalize(gap)
  return scale(
    gap,
    gap,
    Math.min(distance * Math.min(STIFFNESS, 0.5 / dt), Math.sqrt(2 * BRAKING * acceleration * distance)),
  )
}

interface Target {
  readonly position: Vec3
  readonly rotation?: Quat
  /** The seconds for which the body has been stuck, if it has fallen behind. */
  readonly stuckFor?: number
}

/** The target of each hold that has not been released. */
const HOLDS: FeatureKey<Map<Hold, Target>> = { name: 'grab' }

function createTargets(simulation: Simulation): Map<Hold, Target> {
  const targets = simulation.store.map<Hold, Target>()
  followShifts(simulation, {
    shift(offset) {
      for (const [hold, old] of targets) targets.set(hold, { ...old, position: subtract(vec3(), old.position, offset) })
    },
  })
  return targets
}

/** Pulls with forces alone, so walls and other bodies stop the held one as they would stop any. */
class Hold {
  /** `anchor` is the held point in the frame of the body's entity. */
  constructor(
    private readonly physics: Physics,
    private readonly simulation: Simulation,
    private readonly anchor: Vec3,
    private readonly limits: GrabOptions,
  ) {}

  /** Returns the next `stuckFor` of the target, or `LET_GO`. */
  pull(body: number, target: Target, dt: number): number | undefined {
    const { bodies, forces, settings } = this.simulation
    const record = bodies.get(body)
    const { inertia, frame, values } = record
    const { mass, moments } = inertia
    const maxForce = this.limits.maxForce ?? mass * DEFAULT_ACCELERATION
    const maxTorque = this.limits.maxTorque ?? maxForce * Math.sqrt(Math.max(...moments) / mass)
    bodies.readPose(pose, body)
    rotate(arm, pose.rotation, rotateBack(arm, frame.rotation, subtract(arm, this.anchor, frame.position)))
    this.planTwist(body, record, target, maxTorque, dt)

    // The change that the held point's velocity needs, given what gravity and the twist will do to it.
    approach(readVector(error, subtract(gap, subtract(gap, target.position, pose.position), arm)), maxForce / mass, dt)
    const isSlow = dot(bodies.velocityAt(spare, bodies.states, body, arm), gap) < STUCK_SHARE * dot(error, gap)
    subtract(error, error, spare)
    addScaled(error, error, bodies.gravityOn(body, settings.value.gravity), -values.gravityScale * dt)
    subtract(error, error, cross(spare, spinFrom(spare, inertia, pose.rotation, twist), arm))
    if (target.rotation) scale(impulse, error, mass)
    else this.solveAtPoint(record)
    clampLength(impulse, maxForce * dt)
    if (!this.limits.pushesCharacters && this.touchesMover(record) && !this.spareMovers(bodies.entity[body]))
      return LET_GO
    if (!target.rotation) addScaled(twist, twist, cross(spare, arm, impulse), 1)
    forces.add(body, scale(impulse, impulse, 1 / dt), scale(twist, twist, 1 / dt))

    const breakDistance = this.limits.breakDistance ?? DEFAULT_BREAK_DISTANCE
    if (normalize(gap) <= breakDistance * (target.stuckFor === undefined ? 1 : CAUGHT_UP_SHARE)) return undefined
    return isSlow && this.isBlocked(bodies.entity[body]) ? (target.stuckFor ?? 0) + dt : 0
  }

  /** Whether it touches something solid that lies along `gap`. */
  private isBlocked(entity: number): boolean {
    return getContacts(this.physics, this.simulation.slots.idOf(entity)).some(
      ({ sensor, normal }) => !sensor && dot(normal, gap) < -HEAD_ON,
    )
  }

  private touchesMover({ colliders }: BodyRecord): boolean {
    const { pairs, bodies } = this.simulation
    for (let i = 0; i < colliders.length; i++) {
      for (let end = pairs.firstEnd[colliders[i]]; end !== 0; end = pairs.nextEnd(end))
        if (bodies.mover[pairs.colliderAt(end ^ 1)]) return true
    }
    return false
  }

  /**
   * Takes out of `impulse` what goes toward the movers that it touches, since a target that follows one would drive it for
   * ever. Returns false if one stands on it.
   */
  private spareMovers(entity: number): boolean {
    const { bodies, slots } = this.simulation
    for (const { other: id, sensor, normal } of getContacts(this.physics, slots.idOf(entity))) {
      const other = slots.find(id)
      if (sensor || !bodies.mover[other]) continue
      if (rotateBack(spare, bodies.readPose(moverPose, bodies.ofEntity[other]).rotation, normal)[1] < -HEAD_ON)
        return false
      addScaled(impulse, impulse, normal, -Math.min(dot(impulse, normal), 0))
    }
    return true
  }

  /** Sets `twist`, the angular impulse that turns the body to its target or calms its swinging. */
  private planTwist(body: number, { inertia, frame }: BodyRecord, target: Target, maxTorque: number, dt: number): void {
    readVector(spin, this.simulation.bodies.states, body * STATE_STRIDE + STATE_ANGULAR)
    if (target.rotation) {
      turnBetween(twist, pose.rotation, multiplyQuats(wantedAxes, target.rotation, frame.rotation))
      subtract(twist, approach(twist, maxTorque / Math.max(...inertia.moments), dt), spin)
    } else scale(twist, spin, expm1(-DANGLE_DAMPING * dt))
    // A dangling body swings about the held point, about which it has more inertia than about its centre.
    cross(spare, arm, cross(spare, twist, arm))
    rotate(twist, pose.rotation, multiply(twist, rotateBack(twist, pose.rotation, twist), inertia.moments))
    if (!target.rotation) addScaled(twist, twist, spare, inertia.mass)
    clampLength(twist, maxTorque * dt)
  }

  /** Sets `impulse` to the one at the held point that changes its velocity by `error`, by steepest descent. */
  private solveAtPoint({ inertia }: BodyRecord): void {
    setVector(impulse, 0, 0, 0)
    for (let pass = 0; pass < SOLVER_PASSES; pass++) {
      const size = length(error)
      const direction = scale(spin, error, 1 / size)
      const yielding = size > 0 ? mobility(inertia, pose.rotation, arm, direction) : 0
      if (yielding <= 0) return
      const push = scale(direction, direction, size / yielding)
      addScaled(impulse, impulse, push, 1)
      subtract(error, error, multiply(spare, push, inertia.inverseMass))
      subtract(error, error, cross(spare, spinFrom(spare, inertia, pose.rotation, cross(spare, arm, push)), arm))
    }
  }
}

/** Takes hold of a dynamic body, to drag, carry or throw it. It stays dynamic, so it stops at walls. */
export function grab(physics: Physics, entity: number, options: GrabOptions = {}): Grab {
  const simulation = simulationOf(physics)
  const { bodies, entities, transforms, hooks, status } = simulation
  const checked = checkGrabOptions(options, 'grab')
  const owner = bodies.entity[requireDynamicBody(simulation, entity, 'grab')]
  const generation = entities.generation[owner]
  transforms.readWorld(owner, entityPose)
  const point = readVector(vec3(), checked.point ?? entityPose.position)
  const anchor = rotateBack(vec3(), entityPose.rotation, subtract(vec3(), point, entityPose.position))
  const hold = new Hold(physics, simulation, anchor, checked)
  const targets = simulation.features.install(HOLDS, () => createTargets(simulation)).set(hold, { position: point })
  const isHeld = (): boolean =>
    targets.has(hold) &&
    !status.isDisposed &&
    entities.generation[owner] === generation &&
    bodies.motion[bodies.ofEntity[owner]] === DYNAMIC
  const stop = hooks.beforeStep.add((dt) => {
    const target = targets.get(hold)
    const stuckFor = target && isHeld() ? hold.pull(bodies.ofEntity[owner], target, dt) : LET_GO
    if (!target || (stuckFor ?? 0) >= STUCK_TIME) release()
    else if (stuckFor !== target.stuckFor) targets.set(hold, { ...target, stuckFor })
  })
  function release(): void {
    targets.delete(hold)
    stop()
  }

  return {
    get held() {
      return isHeld()
    },
    setTarget(pose) {
      const changes = checkPose(pose, 'setTarget')
      const old = targets.get(hold)
      if (old)
        targets.set(hold, {
          ...old,
          position: changes.position ?? old.position,
          rotation: changes.rotation ?? old.rotation,
        })
    },
    release,
  }
}
