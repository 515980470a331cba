import { dropThrough, installCharacters, jump, type Vec3Like } from '@bitphys/core'
import { addComponent, removeEntity } from 'bitecs'
import { CylinderGeometry, MathUtils, Mesh, Object3D, Vector3 } from 'three'
import { COLORS, paint } from '../stage/paint.js'
import { show } from '../stage/props.js'
import { box, capsule } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'
import { HOOK, IN_PLANE } from './level.js'

/** m/s. */
const RUN_SPEED = 6
const SWIM_SPEED = 3.5
const CLIMB_SPEED = 4
/** Metres. */
const JUMP_HEIGHT = 1.6
const HANDS = 1.4
const SHORTEST_ROPE = 2
const LONGEST_ROPE = 9

const Y_AXIS = new Vector3(0, 1, 0)
const hands = new Vector3()
const way = new Vector3()

/** The character of the platformer, with its keys and its grappling hook. */
export class Hero {
  readonly entity: number
  /** Follows the character's feet as they are drawn. */
  private readonly feet = new Object3D()
  private rope: { joint: number; length: number } | undefined
  private readonly Character
  private readonly visor: number
  private readonly line = new Mesh(new CylinderGeometry(0.03, 0.03, 1, 6).translate(0, 0.5, 0), paint(COLORS.white))

  constructor(
    private readonly stage: Stage,
    position: Vec3Like,
  ) {
    const { Transform, Parent } = stage.physics.components
    this.Character = installCharacters(stage.physics).Character
    const settings = {
      gravityScale: 2.5,
      airJumps: 1,
      airAcceleration: 40,
      swingAcceleration: 8,
      lockPosition: IN_PLANE,
    }
    this.entity = stage.spawn(Transform.with({ position }), this.Character.with(settings))
    const child = (position: Vec3Like) =>
      stage.spawn(Transform.with({ position }), Parent.with({ entity: this.entity }))
    show(stage, child([0, 0.9, 0]), capsule(0.3, 0.6), COLORS.orange)
    this.visor = child([0.15, 1.5, 0])
    show(stage, this.visor, box(0.18, 0.06, 0.27), COLORS.white)
    stage.scene.add(this.feet, this.line)
    stage.view.bind(this.entity, this.feet)
  }

  /** What it is doing, in a word. */
  get doing(): string {
    const { Character, entity } = this
    if (Character.grounded[entity]) return 'standing'
    if (Character.ladderEntity[entity]) return 'climbing'
    if (Character.swimming[entity]) return 'swimming'
    return Character.swinging[entity] ? 'swinging' : 'flying'
  }

  key(code: string, isDown: boolean): void {
    const { physics } = this.stage
    if (code === 'KeyE' && !isDown) this.letGo()
    if (!isDown) return
    if (code === 'Space') jump(physics, this.entity, JUMP_HEIGHT)
    if ((code === 'KeyS' || code === 'ArrowDown') && this.Character.grounded[this.entity])
      dropThrough(physics, this.entity, 0.15)
  }

  steer(seconds: number): void {
    const { keys, world, physics } = this.stage
    const { Transform, Joint } = physics.components
    const { Character, entity, rope } = this
    const isHeld = (...codes: string[]) => Number(codes.some((code) => keys.has(code)))
    const right = isHeld('KeyD', 'ArrowRight') - isHeld('KeyA', 'ArrowLeft')
    const up = isHeld('KeyW', 'ArrowUp') - isHeld('KeyS', 'ArrowDown')
    Character.moveX[entity] = right * (Character.swimming[entity] ? SWIM_SPEED : RUN_SPEED)
    Character.moveY[entity] = up * CLIMB_SPEED
    if (right !== 0) Transform.positionX[this.visor] = 0.15 * right
    if (!rope && keys.has('KeyE')) this.grapple()
    if (!rope || up === 0) return
    rope.length = MathUtils.clamp(rope.length - up * CLIMB_SPEED * seconds, SHORTEST_ROPE, LONGEST_ROPE)
    addComponent(world, rope.joint, Joint.with({ limits: [0, rope.length] }))
  }

  draw(): void {
    const { line } = this
    line.visible = this.rope !== undefined
    line.position.copy(this.feet.position).addScaledVector(Y_AXIS, HANDS)
    line.scale.y = way.fromArray(HOOK).sub(line.position).length()
    line.quaternion.setFromUnitVectors(Y_AXIS, way.normalize())
  }

  letGo(): void {
    if (this.rope) removeEntity(this.stage.world, this.rope.joint)
    this.rope = undefined
  }

  /** Ties it to the hook, if that is in reach. */
  private grapple(): void {
    const { Transform, Joint } = this.stage.physics.components
    const { entity } = this
    hands.set(Transform.positionX[entity], Transform.positionY[entity] + HANDS, 0)
    const length = hands.distanceTo(way.fromArray(HOOK))
    if (length > LONGEST_ROPE) return
    const rope = Joint.with({
      type: 'distance',
      a: entity,
      anchor: hands.toArray(),
      anchorB: HOOK,
      limits: [0, length],
    })
    this.rope = { joint: this.stage.spawn(rope), length }
  }
}
