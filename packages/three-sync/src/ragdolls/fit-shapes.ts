import type { Shape } from '@bitphys/core'
import { Quaternion, Vector3 } from 'three'

/** A shape, and where it lies in the entity's space. */
export interface PartShape {
  shape: Shape
  position: Vector3
  rotation: Quaternion
}

/** The share of the vertices that may stick out at each end, so that a spike or a belt does not size a part. */
const OUTLIERS = 0.02

function percentile(values: number[], share: number): number {
  return values.sort((a, b) => a - b)[Math.round(share * (values.length - 1))]
}

/** A box that is turned by `rotation`. */
export interface OrientedBox {
  position: Vector3
  rotation: Quaternion
  halfExtents: Vector3
}

/** The box around most of `points`. No half extent is below `least` metres. */
export function boundsOf(points: readonly Vector3[], rotation: Quaternion, least: number): OrientedBox {
  const inverse = rotation.clone().invert()
  const turned = points.map((point) => point.clone().applyQuaternion(inverse))
  const corner = (share: number) =>
    new Vector3().fromArray(
      [0, 1, 2].map((axis) =>
        percentile(
          turned.map((point) => point.getComponent(axis)),
          share,
        ),
      ),
    )
  const [low, high] = [corner(OUTLIERS), corner(1 - OUTLIERS)]
  return {
    position: low.clone().lerp(high, 0.5).applyQuaternion(rotation),
    rotation,
    halfExtents: high.sub(low).multiplyScalar(0.5).clampScalar(least, Number.POSITIVE_INFINITY),
  }
}

/** Lengthens `bounds` along their Y axis until they are level with each of `ends`. */
export function stretchTo(bounds: OrientedBox, ends: readonly Vector3[]): OrientedBox {
  const { position, rotation, halfExtents } = bounds
  const axis = new Vector3(0, 1, 0).applyQuaternion(rotation)
  const heights = [-halfExtents.y, halfExtents.y, ...ends.map((end) => end.clone().sub(position).dot(axis))]
  const [low, high] = [Math.min(...heights), Math.max(...heights)]
  position.addScaledVector(axis, (low + high) / 2)
  halfExtents.y = (high - low) / 2
  return bounds
}

export function fitBox({ position, rotation, halfExtents }: OrientedBox): PartShape {
  return { shape: { type: 'box', halfExtents: halfExtents.toArray() }, position, rotation }
}

export function fitSphere({ position, halfExtents: { x, y, z } }: OrientedBox): PartShape {
  return { shape: { type: 'sphere', radius: (x + y + z) / 3 }, position, rotation: new Quaternion() }
}

/** Along the Y axis of the bounds. */
export function fitCapsule({ position, rotation, halfExtents: { x, y, z } }: OrientedBox): PartShape {
  // The bounds fit the limb's thickest place, so most of it is thinner.
  const radius = Math.min(0.45 * (x + z), 0.9 * y)
  return { shape: { type: 'capsule', radius, halfHeight: y - radius }, position, rotation }
}
