import { getOrigin, recoverRagdoll, shatter, shiftOrigin } from '@bitphys/core'
import { createDebugView } from '@bitphys/three-sync'
import { destructibleFromMesh } from '@bitphys/three-sync/cut'
import { addComponent } from 'bitecs'
import { BatchedMesh, BoxGeometry, Group, InstancedMesh, Matrix4, Mesh, Vector3 } from 'three'
import { expect, test } from 'vitest'
import { backends, box, expectNear, sphere } from '../context.js'
import { createTheatre, dummy } from '../features/ragdolls/figures.js'

/** Something of all that three-sync draws: moving, asleep and static. */
async function createShow() {
  const theatre = await createTheatre(backends[0])
  const { physics, world, view, scene, spawn, Ragdoll } = theatre
  const instanced = new InstancedMesh(new BoxGeometry(), undefined, 3)
  const holder = new Group().translateX(7).rotateY(1)
  const wall = new Mesh(new BoxGeometry(1, 1, 0.2)).translateY(9).translateZ(-9)
  const debug = createDebugView(physics, { contacts: true, centersOfMass: true, joints: true })
  scene.add(instanced, holder, wall, debug.object)
  theatre.ground()
  for (const z of [3, 6]) {
    const entities = [
      spawn({ shape: box(), position: [-3, 0.5, z] }),
      spawn({ shape: box(), position: [3, 0.5, z], body: {} }),
      spawn({ shape: sphere(), position: [6, 0.5, z], body: { linearVelocity: [4, 0, 0] } }),
    ]
    for (const [index, entity] of entities.entries()) {
      if (z === 3) view.bindInstance(entity, instanced, index)
      else view.bind(entity, holder.add(new Mesh()).children[index])
    }
  }
  const whole = destructibleFromMesh(view, wall, { count: 4, batch: true })
  const figure = theatre.addFigure(dummy, { clip: 0, position: [0, 3, 0] })
  const acts = {
    30: () => shatter(physics, whole.entity, { impulse: 50 }),
    35: () => addComponent(world, figure.entity, Ragdoll.with({ limp: true })),
    45: () => recoverRagdoll(physics, figure.entity),
  }

  /** Where every mesh, bone and instance is, as seen from the first origin. */
  function look() {
    view.update()
    debug.update()
    scene.updateMatrixWorld()
    const places: number[] = []
    const see = (matrix: Matrix4) =>
      places.push(...new Vector3().setFromMatrixPosition(matrix).add(new Vector3(...getOrigin(physics))))
    scene.traverseVisible((object) => {
      if (object instanceof InstancedMesh || object instanceof BatchedMesh) {
        const count = object instanceof BatchedMesh ? object.instanceCount : object.count
        for (let index = 0; index < count; index++) {
          const matrix = new Matrix4()
          object.getMatrixAt(index, matrix)
          see(matrix.premultiply(object.matrixWorld))
        }
      } else if ('isMesh' in object || 'isBone' in object) see(object.matrixWorld)
    })
    return places
  }
  return { ...theatre, acts, look }
}

test('a shift of the origin draws no jump, whether or not a frame follows it', async () => {
  const [still, moved] = [await createShow(), await createShow()]
  for (let frame = 1; frame < 48; frame++) {
    if (frame % 5 === 0) {
      shiftOrigin(moved.physics, [frame % 10 ? 12.3 : -11.1, 0.7, -2.9])
      expectNear(moved.look(), still.look(), 1e-3)
    }
    for (const show of [still, moved]) {
      show.acts[frame]?.()
      show.play(1, 1 / 50)
    }
    if (frame % 5 === 0) expectNear(moved.look(), still.look(), 1e-3)
  }
  expect(still.scene.getObjectByProperty('isBatchedMesh', true)).toBeDefined()
})
