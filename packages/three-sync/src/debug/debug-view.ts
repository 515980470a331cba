import {
  type ArrowView,
  type Contact,
  check,
  forEachArrow,
  forEachCenterOfMass,
  forEachContact,
  forEachJoint,
  forEachPart,
  forEachWheel,
  type JointView,
  onDispose,
  type PartView,
  type Physics,
  PhysicsError,
  type Vec3,
  type WheelView,
} from '@bitphys/core'
import type { RemotePhysics } from '@bitphys/core/worker'
import { type BufferGeometry, Color, Group, MeshBasicMaterial, type Object3D, Quaternion, Vector3 } from 'three'
import { POSE_LENGTH, POSITION, ROTATION, SCALE } from '../matrices.js'
import { isRemote, type Source } from '../sync/source.js'
import { drawArrow } from './arrow-lines.js'
import { drawJoint } from './joint-lines.js'
import { OutlineBatches } from './outline-batches.js'
import { heightfieldOutline, hullOutline, meshOutline, unitOutlines } from './outlines.js'
import { drawWheel } from './wheel-lines.js'

/** Metres. */
const NORMAL_LENGTH = 0.3
const CENTER_MARK_RADIUS = 0.12

const STATE_COLORS: Record<PartView['state'], Color> = {
  static: new Color(0x8892a0),
  kinematic: new Color(0x2f8cff),
  awake: new Color(0x19d94b),
  asleep: new Color(0x9a5cff),
  sensor: new Color(0xffc400),
  disabled: new Color(0x70403c),
}
const CONTACT_COLOR = new Color(0xff2d2d)
const CENTER_COLOR = new Color(0xff2de1)

const DEFAULT_SWITCHES: DebugSwitches = { colliders: true, contacts: false, centersOfMass: false, joints: false }
const SWITCH_CHECKS = {
  colliders: check.boolean,
  contacts: check.boolean,
  centersOfMass: check.boolean,
  joints: check.boolean,
}
const UP = new Vector3(0, 1, 0)

/** What a {@link DebugView} draws. Each can be changed at any time, and costs nothing while it is off. */
export interface DebugSwitches {
  /** Every collider as the backend has it, coloured by state, with wheels, surfaces and fields. Default `true`. */
  colliders: boolean
  /** The point and normal of each touching pair. Default `false`. */
  contacts: boolean
  /** Default `false`. */
  centersOfMass: boolean
  /** The frames and limits of joints. Default `false`. */
  joints: boolean
}

/** Draws the simulation itself as lines. */
export interface DebugView extends DebugSwitches {
  /** Add it to the scene. It draws in world space under any parent, and costs nothing while not `visible`. */
  readonly object: Object3D
  /** Call it after `physics.update` and before rendering. */
  update(): void
  /** Takes `object` out of the scene and frees its buffers. Disposing the `physics` does this too. */
  dispose(): void
}

/** Makes a view of the colliders, contacts, centres of mass and joints of a `physics`, or of the `remote` of one in a worker. */
export function createDebugView(source: Source, switches: Partial<DebugSwitches> = {}): DebugView {
  const chosen = check.settings<DebugSwitches>(SWITCH_CHECKS)(switches, 'createDebugView')
  const object = new Group()
  object.name = 'bitphys debug view'
  object.matrixWorldAutoUpdate = false

  // Lines are drawn after the opaque meshes that they lie on. Marks are inside those meshes, and show through.
  const lineMaterial = new MeshBasicMaterial({ wireframe: true, transparent: true, toneMapped: false, fog: false })
  const markMaterial = lineMaterial.clone()
  markMaterial.depthTest = false
  const lines = new OutlineBatches(object, lineMaterial)
  const marks = new OutlineBatches(object, markMaterial)

  const pose = new Float64Array(POSE_LENGTH)
  const direction = new Vector3()
  const turn = new Quaternion()
  const stopWatching = isRemote(source) ? source.onDispose(dispose) : onDispose(source, dispose)
  let isDisposed = false

  function place(position: ArrayLike<number>, rotation: Quaternion): void {
    for (let axis = 0; axis < 3; axis++) pose[POSITION + axis] = position[axis]
    rotation.toArray(pose, ROTATION)
  }

  function resize(x: number, y: number, z: number): void {
    pose[SCALE] = x
    pose[SCALE + 1] = y
    pose[SCALE + 2] = z
  }

  function drawPart({ geometry, state, position, rotation }: PartView): void {
    const color = STATE_COLORS[state]
    place(position, turn.fromArray(rotation))
    switch (geometry.type) {
      case 'box':
        pose.set(geometry.halfExtents, SCALE)
        lines.add(unitOutlines.box, buildUnit, pose, color)
        break
      case 'sphere':
        resize(geometry.radius, geometry.radius, geometry.radius)
        lines.add(unitOutlines.sphere, buildUnit, pose, color)
        break
      case 'cylinder':
      case 'capsule':
        resize(geometry.radius, geometry.halfHeight, geometry.radius)
        lines.add(unitOutlines.cylinder, buildUnit, pose, color)
        if (geometry.type === 'cylinder') break
        direction.copy(UP).applyQuaternion(turn).multiplyScalar(geometry.halfHeight)
        for (let end = -1; end <= 1; end += 2) {
          pose[POSITION] = position[0] + end * direction.x
          pose[POSITION + 1] = position[1] + end * direction.y
          pose[POSITION + 2] = position[2] + end * direction.z
          pose[SCALE + 1] = end * geometry.radius
          lines.add(unitOutlines.dome, buildUnit, pose, color)
        }
        break
      case 'hull':
        resize(1, 1, 1)
        lines.add(geometry, hullOutline, pose, color)
        break
      case 'mesh':
        pose.set(geometry.scale, SCALE)
        lines.add(geometry.data, meshOutline, pose, color)
        break
      case 'heightfield':
        pose.set(geometry.scale, SCALE)
        lines.add(geometry.data, heightfieldOutline, pose, color)
        break
    }
  }

  function drawContact({ point, normal }: Pick<Contact, 'point' | 'normal'>): void {
    place(point, turn.setFromUnitVectors(UP, direction.fromArray(normal)))
    resize(NORMAL_LENGTH, NORMAL_LENGTH, NORMAL_LENGTH)
    marks.add(unitOutlines.normal, buildUnit, pose, CONTACT_COLOR)
  }

  function drawCenter(_entity: number, position: Readonly<Vec3>): void {
    place(position, turn.identity())
    resize(CENTER_MARK_RADIUS, CENTER_MARK_RADIUS, CENTER_MARK_RADIUS)
    marks.add(unitOutlines.cross, buildUnit, pose, CENTER_COLOR)
  }

  function drawLine(from: Vector3, to: Vector3, color: Color): void {
    const length = direction.subVectors(to, from).length()
    if (length === 0) return
    from.toArray(pose, POSITION)
    turn.setFromUnitVectors(UP, direction.divideScalar(length)).toArray(pose, ROTATION)
    resize(length, length, length)
    marks.add(unitOutlines.line, buildUnit, pose, color)
  }

  const drawOneArrow = (arrow: Readonly<ArrowView>): void => drawArrow(arrow, drawLine)
  const drawOneJoint = (joint: Readonly<JointView>): void => drawJoint(joint, drawLine)
  const drawOneWheel = (wheel: Readonly<WheelView>): void => drawWheel(wheel, drawLine)

  function drawLocal(physics: Physics): void {
    if (view.colliders) forEachPart(physics, drawPart)
    if (view.colliders) forEachWheel(physics, drawOneWheel)
    if (view.colliders) forEachArrow(physics, drawOneArrow)
    if (view.contacts) forEachContact(physics, drawContact)
    if (view.centersOfMass) forEachCenterOfMass(physics, drawCenter)
    if (view.joints) forEachJoint(physics, drawOneJoint)
  }

  function drawRemote({ inspect }: RemotePhysics): void {
    if (view.colliders) inspect('parts', drawPart)
    if (view.colliders) inspect('wheels', drawOneWheel)
    if (view.colliders) inspect('arrows', drawOneArrow)
    if (view.contacts) inspect('contacts', drawContact)
    if (view.centersOfMass) inspect('centersOfMass', ({ entity, position }) => drawCenter(entity, position))
    if (view.joints) inspect('joints', drawOneJoint)
  }

  function update(): void {
    if (isDisposed) throw new PhysicsError('disposed', 'This debug view has been disposed')
    if (!object.visible) return
    if (isRemote(source)) drawRemote(source)
    else drawLocal(source)
    lines.finish()
    marks.finish()
  }

  function dispose(): void {
    isDisposed = true
    stopWatching()
    object.removeFromParent()
    // Ending a frame with nothing drawn frees every outline.
    lines.finish()
    marks.finish()
    lineMaterial.dispose()
    markMaterial.dispose()
  }

  const view: DebugView = { ...DEFAULT_SWITCHES, ...chosen, object, update, dispose }
  return view
}

function buildUnit(build: () => BufferGeometry): BufferGeometry {
  return build()
}
