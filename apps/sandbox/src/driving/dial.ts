import {
  type BufferGeometry,
  CircleGeometry,
  Group,
  Mesh,
  MeshBasicMaterial,
  type PerspectiveCamera,
  PlaneGeometry,
  RingGeometry,
} from 'three'
import { createNumber } from '../stage/gauges.js'
import { COLORS } from '../stage/paint.js'

/** Radians from the rest of the needle to its end. */
const SWEEP = 1.5 * Math.PI
const REST = 1.25 * Math.PI
/** Metres in front of the lens, and the dial's radius as a share of the picture's half height. */
const DEPTH = 1
const SIZE = 0.2
/** A letter R, as the five rows of three pixels of a digit. */
const REVERSE = [0o6, 0o5, 0o6, 0o5, 0o5]
const PIXEL = 0.09

const materials = new Map<number, MeshBasicMaterial>()

function flat(geometry: BufferGeometry, color: number, renderOrder: number): Mesh {
  const material =
    materials.get(color) ?? new MeshBasicMaterial({ color, depthTest: false, transparent: true, fog: false })
  materials.set(color, material)
  return Object.assign(new Mesh(geometry, material), { renderOrder })
}

/** A gauge at the top of the picture: a needle for the engine's speed, km/h in the middle, and the gear below. */
export class Dial {
  readonly object = new Group()
  private readonly needle = flat(new PlaneGeometry(0.35, 0.07).translate(0.8, 0, 0), COLORS.orange, 2)
  private readonly speed = new Group()
  private readonly gear = new Group()
  private readonly reverse = new Group()
  private shown = ''

  constructor() {
    const face = flat(new CircleGeometry(1.05, 40), 0x161c29, 0)
    const scale = flat(new RingGeometry(0.86, 0.93, 30, 1, REST - 0.88 * SWEEP, 0.88 * SWEEP), COLORS.white, 1)
    const redLine = flat(new RingGeometry(0.86, 0.93, 5, 1, REST - SWEEP, 0.12 * SWEEP), COLORS.red, 1)
    const pixel = new PlaneGeometry(PIXEL, PIXEL)
    for (let at = 0; at < 15; at++) {
      const [row, column] = [Math.floor(at / 3), at % 3]
      if (((REVERSE[row] >> (2 - column)) & 1) === 0) continue
      const dot = flat(pixel, COLORS.yellow, 3)
      dot.position.set((column - 2.5) * PIXEL, (2 - row) * PIXEL, 0)
      this.reverse.add(dot)
    }
    this.gear.scale.setScalar(0.75)
    this.gear.position.set(0.1, -0.65, 0)
    this.object.add(face, scale, redLine, this.needle, this.speed, this.gear)
  }

  /** `revs` is a share of the engine's highest speed, and `speed` is in m/s. */
  show(revs: number, speed: number, gear: number): void {
    this.needle.rotation.z = REST - revs * SWEEP
    const kilometres = Math.round(Math.abs(speed) * 3.6)
    if (this.shown === `${kilometres} ${gear}`) return
    this.shown = `${kilometres} ${gear}`
    this.speed.clear().add(createNumber(kilometres))
    this.speed.position.set((3.5 - 2 * String(kilometres).length) * PIXEL, 0.05, 0)
    this.gear.clear().add(gear < 0 ? this.reverse : createNumber(gear))
  }

  /** Call once the camera is placed. */
  place(camera: PerspectiveCamera): void {
    const { object } = this
    const halfHeight = DEPTH / camera.projectionMatrix.elements[5]
    object.scale.setScalar(SIZE * halfHeight)
    object.position.set(0, (1 - 1.9 * SIZE) * halfHeight, -DEPTH)
    object.position.applyQuaternion(camera.quaternion).add(camera.position)
    object.quaternion.copy(camera.quaternion)
  }
}
