import { math, type WheelView } from '@bitphys/core'
import { Color, Quaternion, Vector3 } from 'three'
import type { DrawLine } from './joint-lines.js'

const SEGMENTS = 16
const SEGMENTS_PER_SPOKE = 4
/** A little past the peak of a tyre's grip, where the assists hold it. */
const SKID_SLIP = 1.5

const GRIP_COLOR = new Color(0x19d94b)
const SKID_COLOR = new Color(0xff2d2d)
const AIR_COLOR = new Color(0x8892a0)
const TRAVEL_COLOR = new Color(0xff9a1f)

const hub = new Vector3()
const turn = new Quaternion()
const from = new Vector3()
const to = new Vector3()

function toWorld(out: Vector3, x: number, y: number, z: number): Vector3 {
  return out.set(x, y, z).applyQuaternion(turn).add(hub)
}

/** Draws both sides of a wheel with their spokes, coloured by its grip, and the travel of its hub. */
export function drawWheel(wheel: Readonly<WheelView>, line: DrawLine): void {
  const { radius, width, angle } = wheel
  const color = !wheel.grounded ? AIR_COLOR : wheel.slip > SKID_SLIP ? SKID_COLOR : GRIP_COLOR
  hub.fromArray(wheel.position)
  turn.fromArray(wheel.rotation)
  for (let x = -width / 2; x <= width / 2; x += width) {
    for (let step = 0; step <= SEGMENTS; step++) {
      const around = angle + (2 * Math.PI * step) / SEGMENTS
      toWorld(to, x, radius * math.cos(around), radius * math.sin(around))
      if (step > 0) line(from, to, color)
      if (step > 0 && step % SEGMENTS_PER_SPOKE === 0) line(toWorld(from, x, 0, 0), to, color)
      from.copy(to)
    }
  }
  line(toWorld(from, 0, -wheel.drop, 0), toWorld(to, 0, wheel.rise, 0), TRAVEL_COLOR)
}
