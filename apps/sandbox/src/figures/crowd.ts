import {
  getRagdollParts,
  getRagdollState,
  type ImpactDamageSettings,
  installImpactDamage,
  installProjectiles,
  installRagdolls,
  isSleeping,
  powerRagdoll,
  type RagdollDefinition,
  recoverRagdoll,
  type Vec3Like,
} from '@bitphys/core'
import { bindRagdoll } from '@bitphys/three-sync'
import { addComponents } from 'bitecs'
import { type AnimationClip, AnimationMixer, type Object3D, type Ray } from 'three'
import { COLORS } from '../stage/paint.js'
import { createInstances } from '../stage/props.js'
import { sphere, turn } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'

const BULLET = sphere(0.04)
/** m/s, and N·s. */
const BULLET_SPEED = 200
const DEFAULT_SHOT = 40
const DEFAULT_DAMAGE = { minImpulse: 20, damagePerImpulse: 0.6, minSpeed: 8, knockDownImpulse: 100 }
/** Seconds. */
const LYING_TIME = 1.5
const RISING_TIME = 0.9

/** A weaker figure stays where it is. */
const WALKING_STRENGTH = 0.3

/** A character, and what it does while it is on its feet. */
export interface Role {
  model: Object3D
  definition: RagdollDefinition
  clip?: AnimationClip
  position: Vec3Like
  /** Radians about Y. */
  heading: number
  /** m/s, and the rad/s that it turns by. */
  speed?: number
  curve?: number
}

interface Walker extends Role {
  entity: number
  hip: number
  mixer: AnimationMixer
  /** Seconds that it has lain still. */
  rested: number
}

/** Powered characters that walk about. They flinch from hits, fall to heavy ones and get up, until they die. */
export class Crowd {
  /** Whether the dead get up too. */
  revives = true
  /** Of all who are on their feet. */
  strength = 1
  private readonly walkers: Walker[] = []
  private readonly showBullet: ReturnType<typeof createInstances>

  constructor(
    private readonly stage: Stage,
    private readonly damage: ImpactDamageSettings = DEFAULT_DAMAGE,
  ) {
    this.showBullet = createInstances(stage, BULLET, 30)
    stage.physics.onTick((dt) => {
      for (const walker of this.walkers) this.act(walker, dt)
    })
  }

  get limpCount(): number {
    return this.walkers.filter(({ entity }) => getRagdollState(this.stage.physics, entity) === 'limp').length
  }

  get deadCount(): number {
    return this.walkers.filter(({ entity }) => installImpactDamage(this.stage.physics).Health.current[entity] <= 0)
      .length
  }

  get entities(): number[] {
    return this.walkers.map(({ entity }) => entity)
  }

  add(role: Role): number {
    const { stage } = this
    const { physics } = stage
    const { Health, ImpactDamage } = installImpactDamage(physics)
    const { model, definition, clip, position, heading } = role
    const ragdoll = installRagdolls(physics).Ragdoll.with({ definition, hitboxes: true })
    const entity = stage.spawn(
      physics.components.Transform.with({ position, rotation: turn(0, heading, 0) }),
      ragdoll,
      Health.with({ max: 100 }),
      ImpactDamage.with(this.damage),
    )
    const mixer = new AnimationMixer(model)
    if (clip) mixer.clipAction(clip).play().time = stage.random(0, clip.duration)
    mixer.update(0)
    stage.scene.add(model)
    bindRagdoll(stage.view, entity, model)
    powerRagdoll(physics, entity, { strength: this.strength })
    this.walkers.push({ ...role, entity, hip: getRagdollParts(physics, entity)[0].entity, mixer, rested: 0 })
    return entity
  }

  /** Call before the physics of each frame. */
  animate(seconds: number): void {
    for (const { mixer } of this.walkers) mixer.update(seconds)
  }

  shoot({ origin, direction }: Ray, impulse = DEFAULT_SHOT): void {
    const { physics } = this.stage
    const velocity = direction.clone().multiplyScalar(BULLET_SPEED).toArray()
    const flight = installProjectiles(physics).Projectile.with({
      velocity,
      mass: impulse / BULLET_SPEED,
      gravityScale: 0,
    })
    const position = origin.clone().add(direction).toArray()
    this.showBullet(this.stage.spawn(physics.components.Transform.with({ position }), flight), COLORS.yellow)
  }

  private act(walker: Walker, dt: number): void {
    const { physics, world } = this.stage
    const { Transform } = physics.components
    const { entity, speed = 0, curve = 0 } = walker
    const state = getRagdollState(physics, entity)
    if (state === 'limp') this.lie(walker, dt)
    if (state !== 'animated' && state !== 'powered') return
    powerRagdoll(physics, entity, { strength: this.strength })
    if (speed === 0 || this.strength < WALKING_STRENGTH) return
    const heading = 2 * Math.atan2(Transform.rotationY[entity], Transform.rotationW[entity]) + curve * dt
    Transform.positionX[entity] += Math.sin(heading) * speed * dt
    Transform.positionZ[entity] += Math.cos(heading) * speed * dt
    addComponents(world, entity, Transform.with({ rotation: turn(0, heading, 0) }))
  }

  private lie(walker: Walker, dt: number): void {
    const { physics } = this.stage
    walker.rested = isSleeping(physics, walker.hip) ? walker.rested + dt : 0
    if (!this.revives || walker.rested < LYING_TIME) return
    walker.rested = 0
    installImpactDamage(physics).Health.current[walker.entity] = 100
    recoverRagdoll(physics, walker.entity, { duration: RISING_TIME })
  }
}
