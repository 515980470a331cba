import { getJointState } from '@bitphys/core'
import { Joint, Rigidbody } from '@bitphys/react'
import { addEntity, createWorld, getAllEntities, query, removeEntity } from 'bitecs'
import { act, createRef } from 'react'
import { describe, expect, test, vi } from 'vitest'
import { BACKENDS, Box, mount, near } from './canvas.js'

const BALL = { type: 'sphere', radius: 0.1 }

describe('<Joint>', () => {
  test.each(BACKENDS)('on $name, a door turns about a hinge that is given in its own space', async ({ make }) => {
    const hinge = createRef()
    const scene = (position) => (
      <group position={[10, 0, 0]} rotation={[0, Math.PI / 2, 0]}>
        <Rigidbody position={[1, 0, 0]} mass={10}>
          <Box name="door" size={[2, 2, 0.1]} />
          <Joint ref={hinge} type="hinge" anchor={[-1, 0, 0]} axis={[0, 1, 0]} motor={{ position, maxSpeed: 3 }} />
        </Rigidbody>
      </group>
    )
    const canvas = await mount(scene(0), { backend: make() })
    const entity = hinge.current
    canvas.frames(10)
    expect(canvas.drawnAt('door')).toEqual(near([10, 0, -1]))
    await canvas.show(scene(Math.PI / 2))
    canvas.frames(60)
    const setter = vi.spyOn(canvas.physics.components.Joint, 'with')
    await canvas.show(scene(Math.PI / 2))
    canvas.frames()
    expect(canvas.drawnAt('door')).toEqual(near([9, 0, 0]))
    expect([hinge.current, setter.mock.calls]).toEqual([entity, []])
  })

  test('waits for its ends, and is made again for one that is mounted again', async () => {
    const [hook, weight, rod] = [createRef(), createRef(), createRef()]
    const scene = (key?: string) => (
      <>
        <Joint ref={rod} type="distance" a={weight} b={hook} />
        <Rigidbody ref={weight} position={[0, -2, 0]} shape={BALL} gravityScale={key ? 1 : 0} />
        {key && <Rigidbody key={key} ref={hook} motion="static" />}
      </>
    )
    const canvas = await mount(scene())
    const { world, components } = canvas.physics
    for (const key of [undefined, 'first', 'second', undefined, 'third']) {
      await canvas.show(scene(key))
      canvas.frames(20)
      expect([...query(world, [components.Joint])]).toEqual(key ? [rod.current] : [])
      expect(rod.current && canvas.read(rod, 'Joint').b).toBe(hook.current)
      expect(canvas.poseOf(weight).position).toEqual(near([0, -2, 0]))
    }
    await canvas.show(null)
    expect(getAllEntities(world)).toEqual([])
  })

  test("an end that is given as a number is not taken over by its id's next owner", async () => {
    const canvas = await mount(null)
    const { world, components } = canvas.physics
    const hook = addEntity(world, components.Rigidbody)
    const scene = () => (
      <Rigidbody shape={BALL}>
        <Joint type="point" b={hook} />
      </Rigidbody>
    )
    await canvas.show(scene())
    expect(query(world, [components.Joint])).toHaveLength(1)
    removeEntity(world, hook)
    expect([1, 2].map(() => addEntity(world, components.Rigidbody))).toContain(hook)
    await canvas.show(scene())
    canvas.frames(2)
    expect(query(world, [components.Joint])).toHaveLength(0)
  })

  const stiff = { stiffness: 100, damping: 1 }
  test.each([
    ['hinge', { limits: [-1, 1], motor: { velocity: 1 }, spring: stiff, limitSpring: stiff, friction: 1 }, {}],
    ['fixed', { breakForce: 1, breakTorque: 1, collideConnected: true, enabled: false }, {}],
    ['coneTwist', { swingLimits: [1, 1], limits: [0, 1] }, { limits: [0, 0.5] }],
    ['distance', { spring: stiff }, {}],
    ['distance', { limits: [0, 5] }, { spring: stiff }],
    ['sixDof', { axes: { x: { limits: [0, 1], friction: 2 }, y: {} } }, { axes: { x: { friction: 2 }, z: {} } }],
    ['sixDof', { axes: { rotationX: {} } }, {}],
    ['slider', { axis: [0, 1, 0], anchor: [1, 1, 1], limits: [0, 1] }, { type: 'point' }],
  ])('a %s that is changed from %j to %j and back is like a new one', async (type, from, to) => {
    const [hook, weight, changed, fresh] = [createRef(), createRef(), createRef(), createRef()]
    const scene = (props) => (
      <>
        <Rigidbody ref={hook} motion="static" />
        <Rigidbody ref={weight} position={[0, -2, 0]} />
        <Joint ref={changed} type={type} a={weight} b={hook} {...props} />
        <Joint key={JSON.stringify(props)} ref={fresh} type={type} a={weight} b={hook} {...props} />
      </>
    )
    const canvas = await mount(scene(from))
    const entity = changed.current
    // An axis that is `null` is locked, like one that was never named.
    const read = (joint) => JSON.parse(JSON.stringify(canvas.read(joint, 'Joint')), (_, value) => value ?? undefined)
    for (const props of [to, from]) {
      await canvas.show(scene(props))
      expect([changed.current, read(changed)]).toEqual([entity, read(fresh)])
    }
  })

  test('a joint that has broken, or that the game has removed, stays so through a render', async () => {
    const [joint, onBreak] = [createRef(), vi.fn()]
    const scene = (friction) => (
      <Rigidbody mass={10} shape={BALL}>
        <Joint ref={joint} type="point" breakForce={50} friction={friction} onBreak={(event) => onBreak(event.joint)} />
      </Rigidbody>
    )
    const canvas = await mount(scene(0))
    const { physics } = canvas
    canvas.frames(5)
    await canvas.show(scene(1))
    canvas.frames(5)
    expect([onBreak.mock.calls, getJointState(physics, joint.current).active]).toEqual([[[joint.current]], false])
    removeEntity(physics.world, joint.current)
    await canvas.show(scene(2))
    canvas.frames(2)
    expect([joint.current, query(physics.world, [physics.components.Joint]).length]).toEqual([null, 0])
  })

  test.each([
    [{ type: 'fixed', limits: [0, 1] }, 'Joint.limits'],
    [{ type: 'hinge', axis: [0, 0, 0] }, 'Joint.axis'],
    [{ type: 'point', b: 'hook' }, 'Joint.b'],
    [{ type: 'point', b: 99 }, 'Joint.b'],
  ])('refuses %j, and leaves no entity', async (props, field) => {
    const world = createWorld()
    const canvas = await mount(
      <Rigidbody shape={BALL}>
        <Joint {...props} />
      </Rigidbody>,
      { world },
    )
    await act(async () => canvas.frames())
    expect(canvas.errors.splice(0)[0]).toMatchObject({ field })
    expect(getAllEntities(world)).toEqual([])
  })
})
