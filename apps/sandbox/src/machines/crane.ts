import type { Vec3 } from '@bitphys/core'
import { Mesh, Vector3 } from 'three'
import { geometryOf } from '../stage/geometry.js'
import { COLORS, paint } from '../stage/paint.js'
import { addProp } from '../stage/props.js'
import { box } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'
import { join } from './join.js'

/** Metres. */
const JIB_REACH = 7
const TROLLEY_START = 4
const CABLE_START = 2.5
/** Radians a second, of the cycle that the crane goes through. */
const PACE = 0.25

const UP = new Vector3(0, 1, 0)

/** Adds a tower crane whose jib turns about `top`, with a tonne on its cable. Returns the function that draws the cable. */
export function addCrane(stage: Stage, [x, height, z]: Vec3): () => void {
  const { physics } = stage
  const { Joint } = physics.components
  const tower = addProp(stage, { shape: box(0.25, height / 2, 0.25), position: [x, height / 2, z] })
  const jib = addProp(stage, {
    shape: box(JIB_REACH / 2 + 1, 0.15, 0.15),
    position: [x + JIB_REACH / 2 - 1, height + 0.15, z],
    color: COLORS.yellow,
    body: { mass: 300 },
  })
  const hook = [x + TROLLEY_START, height - 0.12, z]
  const trolley = addProp(stage, {
    shape: box(0.3, 0.12, 0.25),
    position: hook,
    color: COLORS.white,
    body: { mass: 10 },
  })
  const load = addProp(stage, {
    shape: box(0.8, 0.4, 0.4),
    position: [hook[0], hook[1] - CABLE_START - 0.4, z],
    color: COLORS.orange,
    body: { mass: 1000, linearDamping: 0.3, angularDamping: 1 },
  })
  const slew = join(stage, {
    type: 'hinge',
    a: jib,
    b: tower,
    anchor: [x, height, z],
    axis: [0, 1, 0],
    motor: { position: 0, maxForce: 50_000 },
  })
  const travel = join(stage, { type: 'slider', a: trolley, b: jib, motor: { position: 0, maxForce: 10_000 } })
  const winch = join(stage, {
    type: 'distance',
    a: load,
    b: trolley,
    anchor: [hook[0], hook[1] - CABLE_START, z],
    motor: { position: CABLE_START, maxForce: 30_000 },
  })
  physics.onTick(() => {
    const phase = PACE * stage.time
    Joint.motorPosition[slew] = 0.6 * (1 - Math.cos(phase))
    Joint.motorPosition[travel] = 1 - Math.cos(2 * phase)
    Joint.motorPosition[winch] = CABLE_START + 1.5 * (1 - Math.cos(3 * phase))
  })
  return createCable(stage, trolley, load)
}

/** Returns the function that stretches a thin bar from the middle of one entity to that of another. */
function createCable(stage: Stage, from: number, to: number): () => void {
  const { positionX, positionY, positionZ } = stage.physics.components.RenderTransform
  const cable = new Mesh(geometryOf(box(0.02, 0.5, 0.02)), paint(COLORS.white))
  const [start, way] = [new Vector3(), new Vector3()]
  cable.castShadow = true
  stage.scene.add(cable)
  return () => {
    start.set(positionX[from], positionY[from], positionZ[from])
    way.set(positionX[to], positionY[to], positionZ[to]).sub(start)
    cable.position.copy(start).addScaledVector(way, 0.5)
    cable.scale.y = way.length()
    cable.quaternion.setFromUnitVectors(UP, way.normalize())
  }
}
