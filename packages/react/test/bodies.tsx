import {
  addImpulse,
  getMassProperties,
  getParent,
  getStats,
  isSleeping,
  onOriginShift,
  setParent,
  shiftOrigin,
} from '@bitphys/core'
import { Collider, Entity, getObject, Rigidbody, useEntity, usePhysics } from '@bitphys/react'
import {
  addEntity,
  createEntityIndex,
  createWorld,
  entityExists,
  getAllEntities,
  hasComponent,
  removeEntity,
  withVersioning,
} from 'bitecs'
import { createRef, useEffect } from 'react'
import { Euler, type Group, Quaternion, Vector3 } from 'three'
import { describe, expect, test, vi } from 'vitest'
import { BACKENDS, Box, Ground, mount, near } from './canvas.js'

const BALL = { type: 'sphere', radius: 0.5 }

describe('bodies', () => {
  test.each(BACKENDS)('on $name, a render with equal props leaves a sleeping body alone', async ({ make }) => {
    const crate = createRef()
    const scene = () => (
      <>
        <Ground />
        <group position={[1, 0, 0]} rotation={[0, 0.4, 0]}>
          <Rigidbody
            ref={(entity) => {
              crate.current = entity
            }}
            position={new Vector3(0, 2, 0)}
            rotation={new Euler(0, 1, 0)}
            scale={[1, 1, 2]}
            linearVelocity={new Vector3(1, 0, 0)}
            lockRotation={[true, false, true]}
            ignores={['ghost']}
            onContactAdded={() => {}}
          >
            <mesh name="crate" position={[0, 0, 0.1]}>
              <boxGeometry args={[1, 1, 1]} />
            </mesh>
            <Collider shape={{ type: 'hull', points: new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]) }} />
          </Rigidbody>
        </group>
      </>
    )
    const canvas = await mount(scene(), { backend: make() })
    canvas.frames(150)
    const state = () => [
      crate.current,
      canvas.poseOf(crate),
      canvas.drawnAt('crate'),
      isSleeping(canvas.physics, crate.current),
    ]
    const before = state()
    const setters = ['Transform', 'Rigidbody', 'Collider'].map((name) =>
      vi.spyOn(canvas.physics.components[name], 'with'),
    )
    await canvas.show(scene())
    canvas.frames(2)
    expect([state(), before[3]]).toEqual([before, true])
    for (const setter of setters) expect(setter).not.toHaveBeenCalled()
  })

  test('a changed prop updates in place, and a removed one goes back to its default', async () => {
    const body = createRef()
    const props = {
      motion: 'kinematic',
      mass: 3,
      centerOfMass: [0, 1, 0],
      inertia: [1, 2, 3],
      inertiaRotation: [0, 1, 0, 0],
      linearDamping: 1,
      angularDamping: 2,
      gravityScale: 0,
      canSleep: false,
      ccd: false,
      maxSpeed: 5,
      linearVelocity: [1, 2, 3],
      lockPosition: [true, false, false],
      shape: BALL,
      center: [1, 0, 0],
      friction: 0.1,
      frictionCombine: 'max',
      density: 5,
      sensor: true,
      layer: 'ghost',
      collidesWith: ['ghost'],
      oneWay: [0, 1, 0],
      enabled: false,
      position: [1, 2, 3],
      scale: [2, 2, 2],
    }
    const scene = (settings) => (
      <Rigidbody ref={body} {...settings}>
        <Box />
      </Rigidbody>
    )
    const canvas = await mount(scene({}))
    const read = () => ['Transform', 'Rigidbody', 'Collider'].map((name) => canvas.read(body, name))
    const [entity, defaults] = [body.current, read()]
    await canvas.show(scene(props))
    expect(Object.assign({}, ...read())).toMatchObject(props)
    await canvas.show(scene({}))
    expect([body.current, read()]).toEqual([entity, defaults])
  })

  test('a change of one prop keeps the pose and the velocity that the simulation has given', async () => {
    const body = createRef()
    const scene = (props) => (
      <Rigidbody ref={body} shape={BALL} position={[0, 9, 0]} linearVelocity={[1, 0, 0]} {...props} />
    )
    const canvas = await mount(scene({}))
    canvas.frames(30)
    const state = () => [canvas.poseOf(body).position, canvas.read(body, 'Rigidbody').linearVelocity]
    const before = state()
    await canvas.show(scene({ mass: 7, rotation: [0, 1, 0], friction: 1 }))
    expect(state()).toEqual(before)
    expect(canvas.poseOf(body).rotation).toEqual(near([0, Math.sin(0.5), 0, Math.cos(0.5)], 5))
  })

  const euler = new Euler(0.3, -1, 2, 'YXZ')
  const turn = new Quaternion().setFromEuler(euler)
  test('a rotation may be angles or a quaternion, as an array or as a three.js object', async () => {
    const forms = [
      { rotation: [0.3, -1, 2, 'YXZ'] },
      { rotation: euler },
      { rotation: new Euler().setFromQuaternion(turn).toArray().slice(0, 3) },
      { rotation: turn },
      { rotation: turn.toArray() },
      { quaternion: turn },
      { quaternion: turn.toArray() },
    ]
    const refs = forms.map(() => createRef())
    const canvas = await mount(
      forms.map((form, i) => <Entity key={JSON.stringify([form, i])} ref={refs[i]} {...form} />),
    )
    for (const ref of refs) expect(new Quaternion(...canvas.poseOf(ref).rotation).angleTo(turn)).toBeLessThan(1e-3)
  })

  test.each([
    [<Rigidbody key="" type="fixed" />, 'Rigidbody.type'],
    [<Rigidbody key="" mass={-1} />, 'Rigidbody.mass'],
    [<Rigidbody key="" position={[1, 2]} />, 'Rigidbody.position'],
    [<Rigidbody key="" rotation={[1, 2]} />, 'Rigidbody.rotation'],
    [<Rigidbody key="" shape="cuboid" />, 'Rigidbody.shape'],
    [<Rigidbody key="" scale={0} />, 'Transform.scale'],
    [<Collider key="" args={[1, 1, 1]} />, 'Collider.args'],
    [<Entity key="" mass={1} />, 'Entity.mass'],
  ])('bad prop %# is refused by name, and leaves no entity', async (element, field) => {
    const world = createWorld()
    const canvas = await mount(element, { world })
    expect(canvas.errors.splice(0)[0]).toMatchObject({ field })
    expect(getAllEntities(world)).toEqual([])
  })

  test.each([[[2, 2, 2]], [[-1, 1, 1]], [[1, 3, 2]]])(
    'in groups scaled by %j, a body is where three.js would put it',
    async (scale) => {
      const [body, part] = [createRef(), createRef()]
      const scene = (position) => (
        <group position={[5, 1, 0]} rotation={[0.2, 0.5, 0]}>
          <group scale={scale} position={[0, 0, 3]}>
            <Rigidbody ref={body} position={position} gravityScale={0}>
              <Box name="mesh" position={[0.5, 0, 0]} />
              <group position={[0, 2, 0]} scale={0.5}>
                <Collider ref={part} position={[2, 0, 0]} shape={BALL} sensor />
              </group>
            </Rigidbody>
            <group position={position}>
              <group name="mesh twin" position={[0.5, 0, 0]} />
              <group name="part twin" position={[1, 2, 0]} />
            </group>
          </group>
        </group>
      )
      const canvas = await mount(scene([1, 0, 0]))
      for (const position of [
        [1, 0, 0],
        [0, 4, -1],
      ]) {
        await canvas.show(scene(position))
        canvas.frames(3)
        const { mass, centerOfMass } = getMassProperties(canvas.physics, body.current)
        expect(mass).toBeCloseTo(1000 * Math.abs(scale[0] * scale[1] * scale[2]), 1)
        expect(centerOfMass).toEqual(near(canvas.drawnAt('mesh twin'), 4))
        expect(canvas.drawnAt('mesh')).toEqual(near(canvas.drawnAt('mesh twin'), 4))
        expect(canvas.poseOf(part).position).toEqual(near(canvas.drawnAt('part twin'), 4))
      }
    },
  )

  test('a group that moves takes its static and kinematic bodies along, and a crate rides them', async () => {
    const [lift, wall, crate] = [createRef<Group>(), createRef(), createRef()]
    const canvas = await mount(
      <group ref={lift}>
        <Rigidbody motion="kinematic" position={[0, -0.5, 0]}>
          <Box size={[4, 1, 4]} name="lift" />
        </Rigidbody>
        <Collider ref={wall} shape={BALL} position={[9, 0, 0]} />
        <Rigidbody position={[0, 0.5, 0]}>
          <Box name="rider" />
        </Rigidbody>
        <Rigidbody ref={crate} shape={BALL} position={[0, 0, 9]} gravityScale={0} />
      </group>,
    )
    for (let frame = 1; frame <= 60; frame++) {
      lift.current.position.y = frame / 60
      canvas.frames()
    }
    expect(canvas.drawnAt('lift')).toEqual(near([0, 0.5, 0], 1.2))
    expect(canvas.drawnAt('rider')).toEqual(near([0, 1.5, 0], 1.2))
    expect(canvas.poseOf(wall).position).toEqual(near([9, 1, 0], 4))
    expect(canvas.poseOf(crate).position).toEqual([0, 0, 9])
  })

  test('a shift of the origin moves each body once, in a group that the game shifts too or in none', async () => {
    const [land, refs] = [createRef<Group>(), [createRef(), createRef(), createRef()]]
    const scene = (hasLateOne) => (
      <>
        <Collider ref={refs[0]} shape={BALL} position={[1000, 0, 0]} />
        <group ref={land}>
          <Collider ref={refs[1]} shape={BALL} position={[1001, 0, 0]} />
          {hasLateOne && <Collider ref={refs[2]} shape={BALL} position={[1002, 0, 0]} />}
        </group>
      </>
    )
    const canvas = await mount(scene(false))
    onOriginShift(canvas.physics, (offset) => land.current.position.sub(new Vector3(...offset)))
    shiftOrigin(canvas.physics, [1000, 0, 0])
    canvas.frames(2)
    await canvas.show(scene(true))
    expect(refs.map((ref) => canvas.poseOf(ref).position[0])).toEqual([0, 1, 2])
  })

  test.each([0, 1, 5])('a group that follows a shift %d frames late moves nothing twice', async (delay) => {
    const [wall, lift] = [createRef(), createRef()]
    const scene = (origin, wallAt = 1001) => (
      <group position={[-origin, 0, 0]}>
        <Collider ref={wall} shape={BALL} position={[wallAt, 0, 0]} />
        <Rigidbody ref={lift} motion="kinematic" shape={BALL} position={[1005, 0, 0]} />
      </group>
    )
    const canvas = await mount(scene(0))
    const places = () => [wall, lift].map((ref) => canvas.poseOf(ref).position[0])
    shiftOrigin(canvas.physics, [1000, 0, 0])
    canvas.frames(delay)
    await canvas.show(scene(1000))
    canvas.frames(2)
    expect(places()).toEqual([1, 5])
    await canvas.show(scene(1000, 1002))
    expect(places()).toEqual([2, 5])
  })

  test("poses lie in the game's own arrays", async () => {
    const [crate, Position] = [
      createRef(),
      { x: new Float32Array(2000), y: new Float32Array(2000), z: new Float32Array(2000) },
    ]
    const scene = <Rigidbody ref={crate} shape={BALL} position={[1, 5, 0]} />
    const canvas = await mount(scene, { transform: { position: Position } })
    await canvas.show(scene, { transform: { position: Position } })
    canvas.frames(30)
    expect([Position.x[crate.current], Position.y[crate.current]]).toEqual(near([1, 5 - 9.81 / 8], 0.7))
  })

  test('colliders in a body are its parts, inherit its material, and come and go', async () => {
    const [body, head] = [createRef(), createRef()]
    const scene = (friction, hasHead) => (
      <Rigidbody ref={body} friction={friction} density={10} gravityScale={0}>
        <Box />
        {hasHead && (
          <Collider ref={head} position={[0, 2, 0]} density={30}>
            <Box />
          </Collider>
        )}
      </Rigidbody>
    )
    const canvas = await mount(scene(0.9, true))
    expect(getMassProperties(canvas.physics, body.current)).toMatchObject({
      mass: expect.closeTo(40),
      centerOfMass: near([0, 1.5, 0]),
    })
    expect([getParent(canvas.physics, head.current), canvas.read(head, 'Collider').friction]).toEqual([
      body.current,
      0.9,
    ])
    await canvas.show(scene(undefined, true))
    expect(canvas.read(head, 'Collider').friction).toBe(0.5)
    await canvas.show(scene(undefined, false))
    expect([getMassProperties(canvas.physics, body.current).mass, head.current]).toEqual([expect.closeTo(10), null])
  })

  test('effects in and around a body find it whole', async () => {
    const [body, masses] = [createRef(), new Set()]
    function Inside() {
      const [physics, entity] = [usePhysics(), useEntity()]
      useEffect(() => void masses.add(Math.round(getMassProperties(physics, entity.current).mass)))
    }
    function Around() {
      const physics = usePhysics()
      useEffect(() => void masses.add(Math.round(getMassProperties(physics, body.current).mass)))
      return (
        <Rigidbody ref={body}>
          <Inside />
          <Box />
        </Rigidbody>
      )
    }
    await mount(<Around />)
    expect([...masses]).toEqual([1000])
  })

  test('a list that is reordered keeps its bodies, and a new key makes a new one', async () => {
    const scene = (keys: string[]) =>
      keys.map((key) => <Rigidbody key={key} name={key} shape={BALL} position={[2 * key.length, 0, 0]} />)
    const canvas = await mount(scene(['a', 'bb', 'ccc']))
    canvas.frames(30)
    const fallen = canvas.drawnAt('a')[1]
    await canvas.show(scene(['ccc', 'a', 'BB']))
    canvas.frames(1, 0)
    expect(['a', 'BB', 'ccc'].map((name) => canvas.drawnAt(name)[1])).toEqual(near([fallen, 0, fallen], 4))
    expect(getAllEntities(canvas.physics.world)).toHaveLength(3)
  })

  test('a sleeping body is drawn where it lies, however React moves it among its siblings', async () => {
    const scene = (keys: string) => [
      <Ground key="ground" />,
      ...[...keys].map((key) => (
        <Rigidbody key={key} name={key} shape={BALL} position={[key.charCodeAt(0) - 99, 1, 0]} />
      )),
      <group key="last" />,
    ]
    const canvas = await mount(scene('ace'))
    canvas.frames(90)
    const before = [...'ace'].map(canvas.drawnAt)
    for (const order of ['cae', 'eac']) {
      await canvas.show(scene(order))
      canvas.frames()
      expect([...'ace'].map(canvas.drawnAt)).toEqual(before)
    }
  })

  test("a group's prop that is removed goes back to its default", async () => {
    const entity = createRef()
    const canvas = await mount(<Entity ref={entity} name="door" visible={false} renderOrder={2} />)
    const group = getObject(canvas.physics, entity.current)
    expect(group).toMatchObject({ name: 'door', visible: false, renderOrder: 2 })
    await canvas.show(<Entity ref={entity} />)
    expect([group.name, group.visible, group.renderOrder]).toEqual(['', true, 0])
  })

  test('contact props hear each event once, through the latest function', async () => {
    const [crate, heard] = [createRef(), []]
    const note = (label) => (contact) => heard.push(`${label} ${getObject(canvas.physics, contact.otherBody).name}`)
    const scene = (props) => (
      <>
        <Ground />
        <Rigidbody ref={crate} position={[0, 0.6, 0]} shape={BALL} canSleep={false} {...props} />
      </>
    )
    const canvas = await mount(scene({ onContactAdded: note('stale') }))
    await canvas.show(scene({ onContactAdded: note('added'), onContactPersisted: () => {} }))
    canvas.frames(30)
    await canvas.show(scene({ onContactAdded: note('added again'), onContactPersisted: note('persisted') }))
    canvas.frames(1)
    await canvas.show(scene({ onContactAdded: note('added again'), onContactRemoved: note('removed') }))
    canvas.frames(3)
    addImpulse(canvas.physics, crate.current, [0, 3000, 0])
    canvas.frames(5)
    expect(heard).toEqual(['added ground', 'persisted ground', 'removed ground'])
    await canvas.show(scene({}))
    expect(hasComponent(canvas.physics.world, crate.current, canvas.physics.components.ContactListener)).toBe(false)
  })

  test("an entity that the game removes is hidden, and its element leaves the id's next owner alone", async () => {
    const [crate, onRemoved] = [createRef(), vi.fn()]
    const scene = (mass) => (
      <Rigidbody ref={crate} mass={mass} position={[mass, 0, 0]} onRemoved={onRemoved}>
        <Box name="crate" size={[mass, 1, 1]} />
      </Rigidbody>
    )
    const canvas = await mount(scene(1))
    const [{ world, components }, entity] = [canvas.physics, crate.current]
    removeEntity(world, entity)
    expect([crate.current, canvas.shows('crate'), getObject(canvas.physics, entity)]).toEqual([null, false, undefined])
    expect(addEntity(world)).toBe(entity)
    await canvas.show(scene(2))
    canvas.frames(2)
    await canvas.show(null)
    expect([entityExists(world, entity), hasComponent(world, entity, components.Rigidbody)]).toEqual([true, false])
    expect(onRemoved).toHaveBeenCalledOnce()
  })

  test('a position is still in the space of its three.js parent once the game has reparented the entity', async () => {
    const child = createRef()
    const scene = (x) => (
      <Entity position={[0, 5, 0]}>
        <Entity ref={child} position={[x, 0, 0]} />
      </Entity>
    )
    const canvas = await mount(scene(1))
    setParent(canvas.physics, child.current, null)
    await canvas.show(scene(2))
    expect(canvas.poseOf(child).position).toEqual([2, 5, 0])
  })

  test('mounting and unmounting leaves nothing behind, in a world with versioned ids', async () => {
    const world = createWorld(createEntityIndex(withVersioning(8)))
    const canvas = await mount(null, { world })
    const sizes = []
    for (let round = 0; round < 6; round++) {
      await canvas.show(
        <Rigidbody position={[round, 0, 0]}>
          <Box name="crate" size={[1 + round, 1, 1]} />
          <Collider shape={BALL} />
        </Rigidbody>,
      )
      canvas.frames(20)
      expect(canvas.drawnAt('crate')).toEqual(near([round, -0.5, 0], 0.7))
      await canvas.show(null)
      canvas.frames(2)
      const { bodies, shapes } = getStats(canvas.physics)
      sizes.push([bodies, shapes, getAllEntities(world).length, canvas.scene.children.length])
    }
    expect(sizes).toEqual(sizes.map(() => [0, 0, 0, 0]))
  })
})
