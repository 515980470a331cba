import { createCaster } from '@bitphys/core'
import { DirectionalLight, Object3D, type PerspectiveCamera, Vector3 } from 'three'
import { sphere } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'

/** Metres. */
const DISTANCE = 8
const HEIGHT = 2.2
const EYE_LEVEL = 1.2
/** Per second: how quickly it swings in behind. */
const FOLLOW_RATE = 4
/** Widens the sandbox's lens to about 65°. */
const ZOOM = 0.7

const target = new Vector3()
const way = new Vector3()

/** Follows an entity that faces +Z from behind, and stays out of the ground. The shadows go with it. */
export class ChaseCamera {
  private readonly subject = new Object3D()
  private readonly heading = new Vector3(0, 0, 1)
  private readonly castBoom
  private time = 0

  constructor(
    private readonly stage: Stage,
    entity: number,
    isObstacle: (collider: number) => boolean,
  ) {
    stage.scene.add(this.subject)
    const { Transform, Parent } = stage.physics.components
    stage.view.bind(stage.spawn(Transform.with(), Parent.with({ entity })), this.subject)
    this.castBoom = createCaster(stage.physics, { shape: sphere(0.5), predicate: isObstacle })
  }

  film(camera: PerspectiveCamera): void {
    const { heading, subject, stage } = this
    const share = 1 - Math.exp(FOLLOW_RATE * (this.time - stage.time))
    this.time = stage.time
    heading.lerp(subject.getWorldDirection(way).setY(0), share).normalize()
    subject.getWorldPosition(target).y += EYE_LEVEL
    const length = way.copy(heading).multiplyScalar(-DISTANCE).setY(HEIGHT).length()
    const hit = this.castBoom(target.toArray(), way.toArray(), length)
    camera.position.copy(target).addScaledVector(way, Math.max(hit?.distance ?? length, 1) / length)
    camera.lookAt(target)
    camera.zoom = ZOOM * Math.min(camera.aspect, 1)
    camera.updateProjectionMatrix()

    for (const sun of stage.scene.children) {
      if (!(sun instanceof DirectionalLight)) continue
      sun.position.sub(sun.target.position).add(target)
      sun.target.position.copy(target)
      sun.target.updateMatrixWorld()
    }
  }
}
