import { castShape, overlapShape, raycast, raycastAll } from '@bitphys/core'
import { ArrowHelper, Mesh, Ray, Vector3 } from 'three'
import { geometryOf } from '../stage/geometry.js'
import { COLORS, paint } from '../stage/paint.js'
import { addGround, show } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, capsule, cylinder, gem, jack, sphere } from '../stage/shapes.js'

const SHAPES = [box(0.5), sphere(0.55), cylinder(0.5, 0.8), gem(0.7), capsule(0.4, 0.4), jack(0.7)]
const PROBE = sphere(1.4)

export default defineScene({
  title: 'Queries',
  description: 'Move the pointer. What the query finds turns orange; the arrow shows the point and normal of a hit.',
  camera: { position: [7, 6, 11], target: [0, 0.5, 0] },
  settings: { query: 'overlapShape' },
  controls: { query: { label: 'query', choices: ['raycast', 'raycastAll', 'castShape', 'overlapShape'] } },

  build(stage, settings) {
    const { physics } = stage
    const { Transform, Collider, Rigidbody } = physics.components
    addGround(stage)

    const meshes = new Map<number, Mesh>()
    for (let index = 0; index < 35; index++) {
      const shape = SHAPES[index % SHAPES.length]
      const position = [(index % 7) * 1.7 - 5.1, stage.random(1, 3), Math.floor(index / 7) * 1.7 - 3.4]
      const entity = stage.spawn(Transform.with({ position }), Collider.with({ shape }), Rigidbody.with({}))
      meshes.set(entity, show(stage, entity, shape))
    }

    const probe = new Mesh(geometryOf(PROBE), paint(COLORS.teal, 'glass'))
    const arrow = new ArrowHelper(undefined, undefined, 1.2, COLORS.yellow, 0.35, 0.2)
    stage.scene.add(probe, arrow)
    const pointer = new Ray(new Vector3(7, 6, 11), new Vector3(-7, -5.5, -11).normalize())
    let found: number[] = []

    return {
      point: (ray) => pointer.copy(ray),
      draw() {
        const { query } = settings
        const ray = { origin: pointer.origin.toArray(), direction: pointer.direction.toArray(), maxDistance: 200 }
        const hit = query === 'castShape' ? castShape(physics, { ...ray, shape: PROBE }) : raycast(physics, ray)

        found = hit ? [hit.entity] : []
        if (query === 'raycastAll') found = raycastAll(physics, ray).map(({ entity }) => entity)
        if (query === 'overlapShape' && hit) found = overlapShape(physics, { shape: PROBE, position: hit.point })
        for (const [entity, mesh] of meshes)
          mesh.material = paint(found.includes(entity) ? COLORS.orange : COLORS.stone)

        arrow.visible = hit !== null
        probe.visible = hit !== null && query.endsWith('Shape')
        if (!hit) return
        pointer.at(hit.distance, probe.position)
        arrow.position.fromArray(hit.point)
        arrow.setDirection(new Vector3().fromArray(hit.normal))
      },
      readouts: { 'colliders found': () => found.length },
    }
  },
})
