import {
  addExternalVelocity,
  type CharacterSettings,
  createCaster,
  installCharacters,
  jump,
  type Vec3Like,
} from '@bitphys/core'
import { addComponent } from 'bitecs'
import { MathUtils, Object3D, type PerspectiveCamera, Quaternion, Vector3 } from 'three'
import { COLORS } from './paint.js'
import { show } from './props.js'
import { type Pad, type SceneHooks, WASD } from './scene.js'
import { box, capsule, sphere } from './shapes.js'
import type { Stage } from './stage.js'

/** m/s. */
const RUN_SPEED = 5
const CRAWL_SPEED = 2.5
const DASH_SPEED = 30
/** Metres. */
const JUMP_HEIGHT = 1.2
const HEIGHT = 1.8
const CROUCH_HEIGHT = 0.9
const EYES_BELOW_TOP = 0.15
const BOOM_LENGTH = 4
/** Per second: how quickly the eyes follow a crouch. */
const CROUCH_RATE = 14
/** Radians for each pixel of the mouse, and for each second of a stick or a key. */
const MOUSE_TURN = 0.0025
const STICK_TURN = 2.5
const MAX_PITCH = 1.5
/** The share of a stick's travel that does nothing. */
const DEAD_ZONE = 0.15
/** Widens the sandbox's lens to about 72°. */
const ZOOM = 0.5

/** Each action's keys, and its button on a standard gamepad. */
const ACTIONS = {
  jump: { keys: ['Space'], button: 0 },
  crouch: { keys: ['KeyC'], button: 1 },
  dash: { keys: ['ShiftLeft', 'ShiftRight'], button: 2 },
  view: { keys: ['KeyV'], button: 3 },
}
type Action = keyof typeof ACTIONS
const ACTION_NAMES: readonly Action[] = ['jump', 'crouch', 'dash', 'view']

export const PLAYER_HINT =
  'Click to look with the mouse. W A S D: run. Space: jump. Shift: dash. C: crouch. V: view. Or use a gamepad.'

export const PLAYER_PAD: Pad = {
  hint: 'Run with the stick, and drag the view to look around.',
  stick: WASD,
  buttons: Object.fromEntries(ACTION_NAMES.map((action) => [ACTIONS[action].keys[0], action])),
}

const UP = new Vector3(0, 1, 0)
const turn = new Quaternion()
const heading = new Quaternion()
const way = new Vector3()

/** A character that is played with keyboard, mouse, gamepad or touch, and the camera that goes with it. */
export class Player {
  readonly entity: number
  /** A child without a collider, so its pitch is drawn as it is written. */
  readonly head: number
  /** Follows the head. */
  readonly eyes = new Object3D()
  isFirstPerson = false
  /** Pass these on from the scene. */
  readonly hooks: Required<Pick<SceneHooks, 'frame' | 'key' | 'pads' | 'look' | 'camera'>>

  private readonly Character
  private readonly body
  private readonly visor
  private readonly castBoom
  private readonly heldButtons = new Set<Action>()
  private pitch = -0.25
  private height = HEIGHT

  constructor(
    private readonly stage: Stage,
    position: Vec3Like,
    settings: CharacterSettings = {},
  ) {
    const { physics } = stage
    const { Transform, Parent } = physics.components
    this.Character = installCharacters(physics).Character
    this.entity = stage.spawn(Transform.with({ position }), this.Character.with({ gravityScale: 2, ...settings }))
    const child = (parent: number, position: Vec3Like) =>
      stage.spawn(Transform.with({ position }), Parent.with({ entity: parent }))
    this.head = child(this.entity, [0, HEIGHT - EYES_BELOW_TOP, 0])
    const trunk = child(this.entity, [0, HEIGHT / 2, 0])
    this.body = { entity: trunk, mesh: show(stage, trunk, capsule(0.3, 0.6), COLORS.orange) }
    this.visor = show(stage, child(this.head, [0, -0.1, -0.2]), box(0.2, 0.06, 0.12), COLORS.white)
    stage.scene.add(this.eyes)
    stage.view.bind(this.head, this.eyes)
    this.castBoom = createCaster(physics, { shape: sphere(0.12), exclude: [this.entity] })
    this.hooks = {
      frame: (seconds) => this.steer(seconds),
      key: (code, isDown) => {
        for (const action of ACTION_NAMES) if (isDown && ACTIONS[action].keys.includes(code)) this.act(action)
      },
      pads: [PLAYER_PAD],
      look: (right, down) => this.look(right * MOUSE_TURN, down * MOUSE_TURN),
      camera: (camera) => this.film(camera),
    }
  }

  private readHeading(): Quaternion {
    const { rotationX, rotationY, rotationZ, rotationW } = this.stage.physics.components.Transform
    const { entity } = this
    return heading.set(rotationX[entity], rotationY[entity], rotationZ[entity], rotationW[entity]).normalize()
  }

  /** Turns from where it faces now, which keeps what a turntable or a planet has added. */
  private look(right: number, down: number): void {
    const { rotationX, rotationY, rotationZ, rotationW } = this.stage.physics.components.Transform
    this.readHeading().multiply(turn.setFromAxisAngle(UP, -right))
    rotationX[this.entity] = heading.x
    rotationY[this.entity] = heading.y
    rotationZ[this.entity] = heading.z
    rotationW[this.entity] = heading.w
    this.pitch = MathUtils.clamp(this.pitch - down, -MAX_PITCH, MAX_PITCH)
    rotationX[this.head] = Math.sin(this.pitch / 2)
    rotationW[this.head] = Math.cos(this.pitch / 2)
  }

  private act(action: Action): void {
    const { physics } = this.stage
    if (action === 'jump') jump(physics, this.entity, JUMP_HEIGHT)
    if (action === 'view') this.isFirstPerson = !this.isFirstPerson
    if (action !== 'dash') return
    // Nothing slows a dash in the air, where the same speed would carry it off the course.
    const speed = this.Character.grounded[this.entity] ? DASH_SPEED : DASH_SPEED / 4
    addExternalVelocity(physics, this.entity, way.set(0, 0, -speed).applyQuaternion(this.readHeading()).toArray())
  }

  private steer(seconds: number): void {
    const { keys, world, physics } = this.stage
    const { Character, entity } = this
    const pad = globalThis.navigator?.getGamepads?.().find((each) => each?.connected)
    for (const action of ACTION_NAMES) {
      const isDown = pad?.buttons[ACTIONS[action].button]?.pressed ?? false
      if (isDown && !this.heldButtons.has(action)) this.act(action)
      if (isDown) this.heldButtons.add(action)
      else this.heldButtons.delete(action)
    }
    const axis = (stick: number, less: string, more: string) => {
      const tilt = pad?.axes[stick] ?? 0
      return Number(keys.has(more)) - Number(keys.has(less)) + (Math.abs(tilt) > DEAD_ZONE ? tilt : 0)
    }
    const rate = STICK_TURN * seconds
    this.look(axis(2, 'ArrowLeft', 'ArrowRight') * rate, axis(3, 'ArrowUp', 'ArrowDown') * rate)

    const height = this.heldButtons.has('crouch') || keys.has(ACTIONS.crouch.keys[0]) ? CROUCH_HEIGHT : HEIGHT
    if (height !== this.height) addComponent(world, entity, Character.with({ height }))
    this.height = height
    const { positionY, scaleY } = physics.components.Transform
    const standing = Character.currentHeight[entity]
    positionY[this.head] = MathUtils.damp(positionY[this.head], standing - EYES_BELOW_TOP, CROUCH_RATE, seconds)
    scaleY[this.body.entity] = (positionY[this.head] + EYES_BELOW_TOP) / HEIGHT
    positionY[this.body.entity] = (scaleY[this.body.entity] * HEIGHT) / 2

    way.set(axis(0, 'KeyA', 'KeyD'), 0, axis(1, 'KeyW', 'KeyS')).clampLength(0, 1)
    way.multiplyScalar(standing > CROUCH_HEIGHT + EYES_BELOW_TOP ? RUN_SPEED : CRAWL_SPEED)
    way.applyQuaternion(this.readHeading())
    Character.moveX[entity] = way.x
    Character.moveY[entity] = way.y
    Character.moveZ[entity] = way.z
  }

  private film(camera: PerspectiveCamera): void {
    this.body.mesh.visible = !this.isFirstPerson
    this.visor.visible = !this.isFirstPerson
    this.eyes.getWorldPosition(camera.position)
    this.eyes.getWorldQuaternion(camera.quaternion)
    camera.zoom = ZOOM * Math.min(camera.aspect, 1)
    camera.updateProjectionMatrix()
    if (this.isFirstPerson) return
    way.set(0.12, 0.1, 1).normalize().applyQuaternion(camera.quaternion)
    const wall = this.castBoom(camera.position.toArray(), way.toArray(), BOOM_LENGTH)
    camera.position.addScaledVector(way, wall?.distance ?? BOOM_LENGTH)
  }
}
