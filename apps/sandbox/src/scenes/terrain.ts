import { colliderFromObject } from '@bitphys/three-sync'
import { Mesh, TorusGeometry } from 'three'
import { COLORS, paint, rainbow } from '../stage/paint.js'
import { addProp } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, capsule, cylinder, gem, jack, sphere, terrain, turn } from '../stage/shapes.js'

const SHAPES = [box(0.45), sphere(0.5), capsule(0.3, 0.45), cylinder(0.5, 0.35), gem(0.65), jack(0.7)]

/** A valley with hills in it. */
function heightAt(x: number, z: number): number {
  return 7 * (1 - Math.exp(-(x * x + z * z) / 350)) + 0.7 * Math.sin(x * 0.55) * Math.cos(z * 0.45)
}

export default defineScene({
  title: 'Shapes on terrain',
  description: 'Boxes, spheres, capsules, cylinders, hulls and compounds, on a heightfield and a triangle mesh.',
  camera: { position: [12, 14, 18], target: [0, 1.5, 0] },

  build(stage) {
    const { Transform, Collider } = stage.physics.components
    addProp(stage, { shape: terrain(80, 64, heightAt), color: 0x4f7a68, finish: 'faceted' })

    // A ring is neither a primitive nor convex, so its collider is a triangle mesh.
    const ring = new Mesh(new TorusGeometry(3, 0.6, 10, 28), paint(COLORS.white))
    ring.castShadow = true
    ring.receiveShadow = true
    stage.scene.add(ring)
    const pose = { position: [0, 3, 0], rotation: turn(1.3, 0.2, 0) }
    stage.view.bind(stage.spawn(Transform.with(pose), Collider.with(colliderFromObject(ring))), ring)

    for (let index = 0; index < 72; index++) {
      addProp(stage, {
        shape: SHAPES[index % SHAPES.length],
        position: [(index % 9) * 2 - 8, stage.random(7, 13), Math.floor(index / 9) * 2 - 7],
        rotation: turn(stage.random(0, 3), stage.random(0, 3), 0),
        color: rainbow(index % SHAPES.length),
        body: { angularDamping: 0.4 },
      })
    }
  },
})
