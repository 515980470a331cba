import { BoxGeometry, InstancedMesh, Matrix4, MeshBasicMaterial, Quaternion, Vector3 } from 'three'
import type { ScenePlan } from './scenes.js'

/** One way of running a scene. */
export interface Contestant {
  frame(): void
  /** The height of each body's centre, to check that all simulate the same thing. */
  heights(): number[]
  dispose?(): void
}

export function createInstances(plan: ScenePlan): InstancedMesh {
  return new InstancedMesh(new BoxGeometry(), new MeshBasicMaterial(), plan.bodies.length)
}

/** Instance matrices as a hand-written integration sets them. */
export class HandDrawing {
  readonly position = new Vector3()
  readonly rotation = new Quaternion()
  private readonly scale = new Vector3(1, 1, 1)
  private readonly matrix = new Matrix4()
  private readonly mesh: InstancedMesh

  constructor(plan: ScenePlan) {
    this.mesh = createInstances(plan)
  }

  write(index: number): void {
    this.mesh.setMatrixAt(index, this.matrix.compose(this.position, this.rotation, this.scale))
    this.mesh.instanceMatrix.needsUpdate = true
  }
}

/** What every contestant's contact listener does: it reads who met. */
export const heard = { sum: 0 }

export function hear(a: number, b: number): void {
  heard.sum ^= a ^ b
}
