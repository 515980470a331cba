import { ammoBackend } from '@bitphys/ammo-backend'
import { type Backend, getWorldTransform, type Physics as World } from '@bitphys/core'
import { joltBackend } from '@bitphys/jolt-backend'
import { Physics, type PhysicsProps, Rigidbody, usePhysics } from '@bitphys/react'
import { createRoot, extend } from '@react-three/fiber'
import { getComponent } from 'bitecs'
import { act, Component, type ReactNode, StrictMode, Suspense, useEffect } from 'react'
import * as THREE from 'three'
import { expect, onTestFinished, vi } from 'vitest'

extend(THREE)
// React Three Fiber hands this the errors that a boundary has caught, too.
Object.assign(globalThis, { IS_REACT_ACT_ENVIRONMENT: true, reportError() {} })

export const BACKENDS = [joltBackend, ammoBackend].map((make) => ({ name: make().name, make }))
export const SMALL = { maxEntities: 1024, maxBodies: 512 }

export class Boundary extends Component<{ errors: unknown[]; children: ReactNode }> {
  state = { failed: false }
  static getDerivedStateFromError = () => ({ failed: true })
  componentDidCatch(error: unknown) {
    this.props.errors.push(error)
  }
  render() {
    return this.state.failed ? null : this.props.children
  }
}

export function Box({ size = [1, 1, 1], ...props }) {
  return (
    <mesh {...props}>
      <boxGeometry args={size} />
    </mesh>
  )
}

/** Its top is at y = 0. */
export function Ground() {
  return (
    <Rigidbody motion="static" position={[0, -0.5, 0]} name="ground">
      <Box size={[200, 1, 200]} />
    </Rigidbody>
  )
}

/** A backend that counts the engines that it has made and that are not yet freed. */
export function counted(backend: Backend, engines = { made: 0, live: 0 }, gate?: Promise<unknown>) {
  async function createEngine(settings) {
    await gate
    const engine = await backend.createEngine(settings)
    const dispose = engine.dispose.bind(engine)
    engines.made++
    engines.live++
    engine.dispose = () => {
      engines.live--
      dispose()
    }
    return engine
  }
  return { ...backend, createEngine, engines }
}

export function deferred<Value = void>() {
  let resolve: (value: Value) => void
  const promise = new Promise<Value>((settle) => {
    resolve = settle
  })
  return { promise, resolve: (value: Value) => act(async () => resolve(value)) }
}

/** Lets loads go on, and React take them in, until `isDone`. */
export async function until(isDone: () => unknown) {
  for (let tries = 0; !isDone(); tries++) {
    if (tries > 10_000) throw new Error(`Gave up waiting for ${isDone}`)
    await act(() => new Promise((resolve) => setTimeout(resolve, 2)))
  }
}

/** A canvas with no renderer, whose frames the test runs. All that it shows is under StrictMode. */
export async function createCanvas(frameloop = 'never') {
  const scene = new THREE.Scene()
  const gl = { render: vi.fn(() => scene.updateMatrixWorld()), setSize() {}, setPixelRatio() {} }
  // React warns by console.error. three.js warns of React Three Fiber's Clock.
  const [logged] = ['error', 'warn'].map((level) => vi.spyOn(console, level).mockImplementation(() => {}))
  const root = createRoot({})
  await root.configure({ gl, scene, frameloop, size: { width: 1, height: 1, top: 0, left: 0 } })
  const errors: unknown[] = []
  let store: ReturnType<typeof root.render>
  let time = 0

  async function render(children: ReactNode) {
    await act(async () => {
      store = root.render(
        <StrictMode>
          <Boundary errors={errors}>
            <Suspense fallback={<group name="fallback" />}>{children}</Suspense>
          </Boundary>
        </StrictMode>,
      )
    })
  }
  // StrictMode repeats no effect of a root's first render.
  await render(null)
  onTestFinished(async () => {
    await render(null)
    await act(async () => root.unmount())
    const complaints = [...errors, ...logged.mock.calls]
    vi.restoreAllMocks()
    expect(complaints).toEqual([])
  })
  return {
    scene,
    gl,
    render,
    /** What has reached the boundary. A test takes out those that it expects. */
    errors,
    frames(count = 1, seconds = 1 / 60) {
      act(() => {
        for (let i = 0; i < count; i++) {
          time += seconds
          store.getState().advance(time)
        }
      })
    },
    /** Whether an object is in the scene and visible. */
    shows(name: string) {
      let isShown = false
      scene.traverseVisible((object) => {
        isShown ||= object.name === name
      })
      return isShown
    },
    drawnAt: (name: string) => scene.getObjectByName(name).getWorldPosition(new THREE.Vector3()).toArray(),
  }
}

/** A canvas that shows `children` in a `<Physics>` that has loaded. `show` renders it again. */
export async function mount(children: ReactNode, props: PhysicsProps = {}, frameloop = 'never') {
  const canvas = await createCanvas(frameloop)
  let physics: World
  function Probe() {
    const present = usePhysics()
    useEffect(() => {
      physics = present
    })
    return null
  }
  const show = (content: ReactNode, changes = props) =>
    canvas.render(
      <Physics backend={joltBackend()} {...SMALL} {...changes}>
        <Probe />
        {content}
      </Physics>,
    )
  await show(children)
  await until(() => physics || canvas.errors.length > 0)
  return {
    ...canvas,
    show,
    get physics() {
      return physics
    },
    poseOf: (ref: { current: number }) => getWorldTransform(physics, ref.current),
    read: (ref: { current: number }, store: string | object) =>
      getComponent(physics.world, ref.current, typeof store === 'string' ? physics.components[store] : store),
  }
}

export const near = (values: number[], digits = 2) => values.map((value) => expect.closeTo(value, digits))
