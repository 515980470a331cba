import type { ArrowView } from '@bitphys/core'
import { Color, Vector3 } from 'three'
import type { DrawLine } from './joint-lines.js'

/** The colour of each kind, and the metres that stand for one of its units. */
const STYLES: Record<ArrowView['kind'], { color: Color; scale: number }> = {
  oneWay: { color: new Color(0xffffff), scale: 1 },
  surfaceVelocity: { color: new Color(0xff9a1f), scale: 0.5 },
  flow: { color: new Color(0x1fd5ff), scale: 0.5 },
  wave: { color: new Color(0x1fd5ff), scale: 1 },
  gravity: { color: new Color(0xff2de1), scale: 0.2 },
  wind: { color: new Color(0xb8ffe0), scale: 0.5 },
}
/** The length of a barb, as a share of the arrow's. */
const HEAD_SHARE = 0.2

const tail = new Vector3()
const tip = new Vector3()
const shaft = new Vector3()
const aside = new Vector3()

export function drawArrow({ kind, position, vector }: Readonly<ArrowView>, line: DrawLine): void {
  const { color, scale } = STYLES[kind]
  shaft.fromArray(vector).multiplyScalar(scale)
  line(tail.fromArray(position), tip.addVectors(tail, shaft), color)
  if (Math.abs(shaft.y) > Math.abs(shaft.x)) aside.set(0, shaft.z, -shaft.y)
  else aside.set(shaft.z, 0, -shaft.x)
  aside.setLength(shaft.length() / 2)
  // Four barbs, so that the head shows from any side.
  for (let barb = 0; barb < 4; barb++) {
    line(tip, tail.subVectors(aside, shaft).multiplyScalar(HEAD_SHARE).add(tip), color)
    aside.cross(shaft).divideScalar(shaft.length())
  }
}
