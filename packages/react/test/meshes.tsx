import { getMassProperties, raycast } from '@bitphys/core'
import { Collider, Entity, Rigidbody } from '@bitphys/react'
import { act, createRef, Suspense, use, useEffect, useRef, useState } from 'react'
import { BatchedMesh, BoxGeometry, Mesh } from 'three'
import { describe, expect, test, vi } from 'vitest'
import { BACKENDS, Boundary, Box, deferred, Ground, mount, near } from './canvas.js'

const Ball = (props) => (
  <mesh {...props}>
    <sphereGeometry args={[0.5, 16, 8]} />
  </mesh>
)
const Model = ({ model }) => <primitive object={use(model.promise)} />

describe('colliders from meshes', () => {
  test('shape names the kind, and goes back to auto', async () => {
    const body = createRef()
    const canvas = await mount(null)
    const types = []
    for (const shape of [
      undefined,
      'box',
      'hull',
      'mesh',
      { type: 'capsule', radius: 1, halfHeight: 1 },
      null,
      undefined,
    ]) {
      await canvas.show(
        <Rigidbody ref={body} shape={shape}>
          <Ball />
        </Rigidbody>,
      )
      types.push(canvas.read(body, 'Collider')?.shape.type)
    }
    expect(types).toEqual(['sphere', 'box', 'hull', 'mesh', 'capsule', undefined, 'sphere'])
  })

  test('meshes in groups count, and those in nested elements or scaled to nothing do not', async () => {
    const body = createRef()
    const canvas = await mount(
      <Rigidbody ref={body} density={1}>
        <Box />
        <group position={[4, 0, 0]} scale={[3, 1, 1]}>
          <Box visible={false} />
          <Box scale={0} />
          <Entity position={[0, 9, 0]}>
            <Box />
          </Entity>
        </group>
      </Rigidbody>,
    )
    expect(getMassProperties(canvas.physics, body.current)).toMatchObject({
      mass: expect.closeTo(4),
      centerOfMass: near([3, 0, 0]),
    })
  })

  test.each(BACKENDS)('on $name, a body waits in place for a mesh that is suspended', async ({ make }) => {
    const [body, inPart, model, other] = [createRef(), createRef(), deferred(), deferred()]
    const canvas = await mount(
      <>
        <Ground />
        <Rigidbody ref={body} position={[0, 2, 0]} linearVelocity={[2, 0, 0]} friction={0}>
          <Suspense>
            <Model model={model} />
          </Suspense>
        </Rigidbody>
        <Rigidbody ref={inPart} position={[0, 2, 5]}>
          <Collider shape="hull">
            <Suspense>
              <Model model={other} />
            </Suspense>
          </Collider>
        </Rigidbody>
      </>,
      { backend: make() },
    )
    canvas.frames(60)
    expect([body, inPart].map((ref) => canvas.poseOf(ref).position)).toEqual([
      [0, 2, 0],
      [0, 2, 5],
    ])
    await model.resolve(new Mesh(new BoxGeometry(1, 2, 1)))
    await other.resolve(new Mesh(new BoxGeometry()))
    canvas.frames(60)
    expect(canvas.poseOf(body).position).toEqual(near([2, 1, 0], 1))
    expect(canvas.poseOf(inPart).position).toEqual(near([0, 0.5, 5], 1))
  })

  test("follows a mesh's props and geometry when only the mesh renders, but not an animation by hand", async () => {
    const [body, mesh] = [createRef(), createRef<Mesh>()]
    let change: (props: object) => void
    function Changing() {
      const [props, setProps] = useState({})
      change = setProps
      return <Box ref={mesh} {...props} />
    }
    const scene = () => (
      <Rigidbody ref={body} density={1} gravityScale={0}>
        <Changing />
      </Rigidbody>
    )
    const canvas = await mount(scene())
    for (const [props, mass, x] of [
      [{ size: [2, 1, 1] }, 2, 0],
      [{ scale: 2 }, 8, 0],
      [{ 'position-x': 3 }, 1, 3],
    ]) {
      act(() => change(props))
      canvas.frames()
      expect(getMassProperties(canvas.physics, body.current)).toMatchObject({
        mass: expect.closeTo(mass),
        centerOfMass: near([x, 0, 0]),
      })
    }
    const setter = vi.spyOn(canvas.physics.components.Collider, 'with')
    mesh.current.rotation.y = 1
    act(() => change({ 'position-x': 3, castShadow: true }))
    await canvas.show(scene())
    canvas.frames(2)
    expect(setter).not.toHaveBeenCalled()
  })

  test('takes in what an effect has made of the geometry', async () => {
    function Terrain({ x, height }) {
      const geometry = useRef()
      useEffect(() => {
        const { position } = geometry.current.attributes
        for (let i = 0; i < position.count; i++) position.setZ(i, height)
      }, [height])
      return (
        <Collider position={[x, 0, 0]} rotation={[-Math.PI / 2, 0, 0]}>
          <mesh>
            <planeGeometry ref={geometry} args={[4, 4, 2, 2]} />
          </mesh>
        </Collider>
      )
    }
    const canvas = await mount([1, 2].map((height) => <Terrain key={height} x={10 * height} height={height} />))
    canvas.frames()
    const heights = [10, 20].map(
      (x) => raycast(canvas.physics, { origin: [x + 0.1, 9, 0.3], direction: [0, -1, 0] }).point[1],
    )
    expect(heights).toEqual(near([1, 2], 4))
  })

  test('a ball is a sphere only while its scale is even, also that of a parent', async () => {
    const [body, part] = [createRef(), createRef()]
    const ball = (
      <Collider ref={part}>
        <Ball />
      </Collider>
    )
    const canvas = await mount(null)
    const types = []
    for (const scale of [2, [1, 3, 1], 1]) {
      await canvas.show(
        <Rigidbody ref={body} scale={scale}>
          <Ball />
          {ball}
        </Rigidbody>,
      )
      canvas.frames(2)
      types.push([body, part].map((ref) => canvas.read(ref, 'Collider').shape.type).join())
    }
    expect(types).toEqual(['sphere,sphere', 'hull,hull', 'sphere,sphere'])
  })

  test('equal meshes are fitted once, and one that differs is not taken for them', async () => {
    const refs = Array.from({ length: 20 }, () => createRef())
    const canvas = await mount(null)
    const read = vi.spyOn(Mesh.prototype, 'getVertexPosition')
    await canvas.show(
      refs.map((ref, i) => (
        <Rigidbody key={String(i)} ref={ref} position={[3 * i, 0, 0]} rotation={[i, 0, 0]} density={1}>
          <Box size={[1, 1, i === 7 ? 2 : 1]} scale={i === 9 ? 2 : 1} />
        </Rigidbody>
      )),
    )
    canvas.frames(2)
    expect(new Set(read.mock.contexts).size).toBe(3)
    read.mockRestore()
    const masses = refs.map((ref) => getMassProperties(canvas.physics, ref.current).mass)
    expect(masses).toEqual(near(refs.map((_, i) => ({ 7: 2, 9: 8 })[i] ?? 1)))
  })

  test('a late mesh that cannot be fitted reaches the boundary around its body', async () => {
    const [model, errors] = [deferred(), []]
    const canvas = await mount(
      <Boundary errors={errors}>
        <Rigidbody>
          <Suspense>
            <Model model={model} />
          </Suspense>
        </Rigidbody>
      </Boundary>,
    )
    const batch = new BatchedMesh(1, 24, 36)
    batch.addGeometry(new BoxGeometry())
    await model.resolve(batch)
    canvas.frames(2)
    expect(errors).toMatchObject([{ code: 'invalid-shape' }])
  })
})
