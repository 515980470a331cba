import { activateRagdoll, getRagdollState, recoverRagdoll } from '@bitphys/core'
import { bindRagdoll, ragdollFromSkeleton } from '@bitphys/three-sync'
import { addComponent, removeComponent, removeEntity } from 'bitecs'
import { Box3, Group, type Object3D, type SkinnedMesh, Sphere, Vector3 } from 'three'
import { expect, it } from 'vitest'
import { backends, expectNear, NO_GRAVITY, onEachBackend, seededRandom, turn } from '../../context.js'
import { type Actor, createTheatre, difference, dummy, loadFigures, poseOf } from './figures.js'

const figures = await loadFigures()
const IN_PARALLEL = { whileLimp: { layer: 'twin', ignores: ['twin'] }, whileAnimated: { layer: 'twin' } }

const meshesOf = (model: Object3D) => model.getObjectsByProperty('isSkinnedMesh', true) as SkinnedMesh[]

function skinOf({ model }: Actor, mesh: SkinnedMesh): Vector3[] {
  model.updateWorldMatrix(true, false)
  model.updateMatrixWorld(true)
  const count = Math.ceil(mesh.geometry.attributes.position.count / 10)
  return Array.from({ length: count }, (_, i) => mesh.localToWorld(mesh.getVertexPosition(10 * i, new Vector3())))
}

onEachBackend('a bound ragdoll', (backend) => {
  it.each(figures)('$name shows its animation on the frame of activation, in any clip', async (figure) => {
    const theatre = await createTheatre(backend)
    const { physics, Transform } = theatre
    const random = seededRandom(1)
    const definition = ragdollFromSkeleton(figure.model)
    theatre.ground()
    for (let trial = 0; trial < 24; trial++) {
      const clip = Math.floor(random() * figure.clips.length)
      const casting = {
        clip,
        time: random() * figure.clips[clip].duration,
        rotation: turn([0, 1, 0], 6 * random()),
        ragdoll: { definition, hitboxes: random() < 0.5, ...IN_PARALLEL },
      }
      const [victim, twin] = [theatre.addFigure(figure, casting), theatre.addFigure(figure, casting)]
      const seconds = [1 / 60, 1 / 144, 1 / 30][trial % 3]
      const stop = physics.onTick((dt) => {
        for (const { entity } of [victim, twin]) {
          if (getRagdollState(physics, entity) === 'animated') Transform.positionZ[entity] += 3 * dt
        }
      })
      theatre.play(8, seconds)
      const activate = () => activateRagdoll(physics, victim.entity, { part: 'chest', impulse: [100, 0, 0] })
      const stopActivating = physics.afterTick(trial % 2 === 0 ? activate : () => {})
      if (trial % 2 === 1) activate()
      do theatre.play(1, seconds)
      while (getRagdollState(physics, victim.entity) !== 'limp')

      const { distance, angle } = difference(victim.poses(), twin.poses())
      expect(distance, figure.clips[clip].name).toBeLessThan(0.01)
      expect(angle, figure.clips[clip].name).toBeLessThan(2)
      stop()
      stopActivating()
      theatre.mixers.clear()
      for (const { entity } of [victim, twin]) removeEntity(theatre.world, entity)
    }
  })

  it.each(figures)('$name has its bones on its parts, and its skin on the floor and in its bounds', async (figure) => {
    const theatre = await createTheatre(backend)
    theatre.ground()
    const clip = figure.clips.findIndex(({ name }) => /^walk/i.test(name))
    const actor = theatre.addFigure(figure, { clip, position: [3, 0, 1], ragdoll: { hitboxes: true } })
    theatre.play(20)
    expect(actor.mismatch().distance).toBeLessThan(1e-4)
    for (const mesh of meshesOf(actor.model)) mesh.computeBoundingSphere()

    activateRagdoll(theatre.physics, actor.entity, { impulse: [400, 100, 0] })
    theatre.play()
    const loose = actor.bones.filter(
      (bone) => bone.parent && 'isBone' in bone.parent && !actor.parts.some((part) => part.bone === bone.name),
    )
    const places = () => loose.map((bone) => [...bone.position.toArray(), ...bone.quaternion.toArray()])
    const before = places()
    theatre.play(360)
    expect(loose.length).toBeGreaterThan(8)
    expect(places()).toEqual(before)
    expect(actor.mismatch().distance).toBeLessThan(1e-4)
    expect(actor.mismatch().angle).toBeLessThan(0.1)

    const extent = new Box3()
    for (const mesh of meshesOf(actor.model)) {
      const skin = skinOf(actor, mesh)
      const bounds = new Sphere().copy(mesh.boundingSphere).applyMatrix4(mesh.matrixWorld)
      expect(skin.every((point) => bounds.containsPoint(point))).toBe(true)
      for (const point of skin) extent.expandByPoint(point)
    }
    expect(extent.min.x).toBeGreaterThan(4)
    expectNear(extent.min.y, 0, 0.08)
  })

  it.each([
    ['scaled and turned itself', (model: Object3D) => model.rotateY(2).scale.setScalar(0.7), 1],
    ['mirrored', (model: Object3D) => model.scale.setX(-1), 1],
    ['on a scaled entity', () => {}, 1.5],
  ])('follows a model that is %s, under a moved parent', async (_, prepare, scale) => {
    const theatre = await createTheatre(backend)
    theatre.ground()
    const actor = theatre.addFigure(dummy, { prepare, clip: 'run', scale: [scale, scale, scale] })
    const size = Math.abs(actor.model.scale.y) * scale
    const parent = new Group().add(actor.model).rotateZ(1).translateX(5)
    parent.scale.setScalar(3)
    theatre.scene.add(parent)
    const shinLength = () =>
      poseOf(actor.bone('leftFoot')).position.distanceTo(poseOf(actor.bone('leftLowerLeg')).position)
    theatre.play(10)
    expectNear(shinLength(), 0.41 * size, 1e-4)
    const before = actor.poses()
    activateRagdoll(theatre.physics, actor.entity)
    theatre.play(1, 1e-6)
    expect(difference(before, actor.poses()).distance).toBeLessThan(1e-3)
    theatre.play(200)
    expect(actor.mismatch().distance).toBeLessThan(1e-4)
    expect(actor.mismatch().angle).toBeLessThan(0.1)
    expectNear(shinLength(), 0.41 * size, 0.005)
    expect(poseOf(actor.bone('head')).position.y).toBeLessThan(0.5 * size)
  })

  it.each(figures)('$name blends back into its animation without a pop', async (figure) => {
    const theatre = await createTheatre(backend)
    theatre.ground()
    const clip = figure.clips.findIndex(({ name }) => /^walk/i.test(name))
    const [actor, twin] = [0, 20].map((x) => theatre.addFigure(figure, { clip, position: [x, 0, 0] }))
    theatre.play(5)
    activateRagdoll(theatre.physics, actor.entity, { part: 'chest', impulse: [0, 0, -200] })
    theatre.play(240)
    let before = actor.poses()
    recoverRagdoll(theatre.physics, actor.entity, { duration: 1 })
    const moves = Array.from({ length: 70 }, () => {
      theatre.play()
      const { distance } = difference(before, actor.poses())
      before = actor.poses()
      return distance
    })
    expect(moves[0]).toBeLessThan(0.005)
    expect(Math.max(...moves)).toBeLessThan(0.15)
    expect(getRagdollState(theatre.physics, actor.entity)).toBe('animated')
    // This includes the bones that the mixer has no reason to write again.
    const places = ({ bones }: Actor) => bones.map((bone) => [...bone.position.toArray(), ...bone.quaternion.toArray()])
    expect(places(actor)).toEqual(places(twin))
  })
})

const [backend] = backends

it('draws a limp ragdoll between ticks', async () => {
  const theatre = await createTheatre(backend, NO_GRAVITY)
  const actor = theatre.addFigure(dummy, { ragdoll: { linearDamping: 0 } })
  activateRagdoll(theatre.physics, actor.entity, { impulse: [140, 0, 0] })
  theatre.play(20)
  const trail = Array.from({ length: 10 }, () => {
    theatre.play(1, 1 / 144)
    return poseOf(actor.bone('head')).position.x
  })
  for (let frame = 1; frame < trail.length; frame++) expectNear(trail[frame] - trail[frame - 1], 2 / 144, 1e-4)
})

it('loses the lag of its first frame gradually, and ignores a mixer that is stopped', async () => {
  const theatre = await createTheatre(backend, NO_GRAVITY)
  const actor = theatre.addFigure(dummy, { clip: 'run', ragdoll: { blendTime: 0.5 } })
  theatre.play(10)
  const before = actor.poses()
  actor.mixer.stopAllAction()
  activateRagdoll(theatre.physics, actor.entity)
  theatre.play()
  expect(difference(before, actor.poses()).distance).toBeLessThan(0.001)

  const other = theatre.addFigure(dummy, { clip: 'run', position: [5, 0, 0], ragdoll: { blendTime: 0.5 } })
  theatre.play(3)
  activateRagdoll(theatre.physics, other.entity)
  const lags = Array.from({ length: 4 }, () => {
    theatre.play(10)
    return poseOf(other.bone('leftFoot')).position.distanceTo(new Vector3(...theatre.drawn(other.part('leftFoot'))))
  })
  expect(lags[0]).toBeGreaterThan(0.01)
  expect(lags[1]).toBeLessThan(0.5 * lags[0])
  expect(lags[3]).toBeLessThan(1e-5)
})

it('goes limp from the pose that is drawn if it is hit while it recovers', async () => {
  const theatre = await createTheatre(backend)
  theatre.ground()
  const actor = theatre.addFigure(dummy, { clip: 'walk' })
  activateRagdoll(theatre.physics, actor.entity, { impulse: [100, 0, 0] })
  theatre.play(150)
  recoverRagdoll(theatre.physics, actor.entity, { duration: 1 })
  theatre.play(30)
  const before = actor.poses()
  activateRagdoll(theatre.physics, actor.entity)
  theatre.play()
  expect(difference(before, actor.poses()).distance).toBeLessThan(0.01)
  expect(actor.mismatch().distance).toBeLessThan(0.1)
})

it('gives the model back when the ragdoll or its entity goes, and takes up a new definition', async () => {
  const theatre = await createTheatre(backend)
  const { physics, world, Ragdoll } = theatre
  theatre.ground()
  const actor = theatre.addFigure(dummy, { prepare: (model) => model.scale.setScalar(2) })
  const headHeight = () => poseOf(actor.bone('head')).position.y - poseOf(actor.model).position.y
  const fall = () => {
    activateRagdoll(physics, actor.entity, { part: 'head', impulse: [100, 0, 0] })
    theatre.play(150)
    expect(headHeight()).toBeLessThan(1)
  }
  fall()
  removeComponent(world, actor.entity, Ragdoll)
  theatre.play()
  expectNear(headHeight(), 3.12, 1e-4)
  addComponent(world, actor.entity, Ragdoll.with({ definition: ragdollFromSkeleton(actor.model) }))
  fall()
  removeEntity(world, actor.entity)
  expect(actor.model.parent).toBe(null)
  expectNear(headHeight(), 3.12, 1e-4)
})

it('refuses a model without the bones, and an entity without a ragdoll', async () => {
  const { view, addFigure, spawn } = await createTheatre(backend)
  const { entity, model } = addFigure(dummy)
  expect(() => bindRagdoll(view, entity, new Group())).toThrow(/has no bone called 'mixamorigHips', /)
  expect(() => bindRagdoll(view, spawn(), model)).toThrow(/needs an entity that has a Ragdoll/)
  expect(() => bindRagdoll(view, entity, {} as Group)).toThrow(/bindRagdoll.model must be a three.js Object3D/)
})
