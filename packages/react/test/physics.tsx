import { ammoBackend } from '@bitphys/ammo-backend'
import {
  addImpulse,
  createPhysics,
  getGravity,
  getPhysics,
  getStats,
  isSleeping,
  restoreSnapshot,
  takeSnapshot,
} from '@bitphys/core'
import { joltBackend } from '@bitphys/jolt-backend'
import { Physics, Rigidbody, useAfterTick, usePhysics, useSetup, useTick } from '@bitphys/react'
import { useFrame } from '@react-three/fiber'
import { createWorld, getAllEntities, query, removeEntity } from 'bitecs'
import { Activity, act, createRef, Profiler, use } from 'react'
import { renderToString } from 'react-dom/server'
import { Vector3 } from 'three'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { BACKENDS, Box, counted, createCanvas, deferred, Ground, mount, near, SMALL, until } from './canvas.js'

function Crate(props) {
  return (
    <Rigidbody position={[0, 3, 0]} {...props}>
      <Box name="crate" />
    </Rigidbody>
  )
}

const failing = { name: 'failing', createEngine: () => Promise.reject(new Error('no wasm')) }

describe('<Physics>', () => {
  test.each(BACKENDS)('on $name, a crate lands under StrictMode, and is still in the scene', async ({ make }) => {
    const backend = counted(make())
    const canvas = await mount([<Ground key="ground" />, <Crate key="crate" />], { backend })
    canvas.frames(120)
    expect(canvas.shows('crate')).toBe(true)
    expect(canvas.drawnAt('crate')).toEqual(near([0, 0.5, 0], 1.5))
    expect(getAllEntities(canvas.physics.world)).toHaveLength(2)
    expect(backend.engines).toEqual({ made: 1, live: 1 })
    await canvas.render(null)
    expect(backend.engines).toEqual({ made: 1, live: 0 })
    expect(canvas.scene.children).toEqual([])
  })

  test('suspends while the engine loads', async () => {
    const gate = deferred()
    const canvas = await createCanvas()
    const backend = counted(joltBackend(), undefined, gate.promise)
    await canvas.render(
      <>
        <group name="sibling" />
        <Physics backend={backend} {...SMALL}>
          <Crate />
        </Physics>
      </>,
    )
    expect(['fallback', 'sibling', 'crate'].map(canvas.shows)).toEqual([true, false, false])
    await gate.resolve()
    await until(() => canvas.shows('crate'))
    expect(['fallback', 'sibling'].map(canvas.shows)).toEqual([false, true])
    expect(backend.engines).toEqual({ made: 1, live: 1 })
  })

  test('frees an engine that arrives after it was unmounted, and the next one gets the same world', async () => {
    const [gate, world, canvas] = [deferred(), createWorld(), await createCanvas()]
    const backend = counted(joltBackend(), undefined, gate.promise)
    for (const key of [1, 2, 3]) {
      await canvas.render(null)
      await canvas.render(
        <Physics key={key} backend={backend} world={world} {...SMALL}>
          <Crate />
        </Physics>,
      )
    }
    await gate.resolve()
    await until(() => canvas.shows('crate'))
    expect(backend.engines.live).toBe(1)
    expect(getAllEntities(world)).toHaveLength(1)
    await canvas.render(null)
    expect([backend.engines.live, getPhysics(world), getAllEntities(world)]).toEqual([0, undefined, []])
  })

  test('a fallback that comes later pauses the world, and resets nothing', async () => {
    const [crate, model] = [createRef(), deferred()]
    const Model = () => use(model.promise) ?? null
    const backend = counted(joltBackend())
    const scene = (late) => [<Crate key="crate" ref={crate} />, late && <Model key="model" />]
    const canvas = await mount(scene(false), { backend })
    canvas.frames(20)
    const before = [crate.current, canvas.poseOf(crate)]
    await canvas.show(scene(true))
    canvas.frames(20)
    expect(canvas.shows('fallback')).toBe(true)
    await model.resolve()
    expect([crate.current, canvas.poseOf(crate)]).toEqual(before)
    expect([canvas.shows('crate'), backend.engines]).toEqual([true, { made: 1, live: 1 }])
  })

  test('in a hidden <Activity> it frees its engine, and starts again when shown', async () => {
    const [canvas, crate, backend] = [await createCanvas(), createRef(), counted(joltBackend())]
    for (const mode of ['visible', 'hidden', 'visible']) {
      await canvas.render(
        <Activity mode={mode}>
          <Physics backend={backend} {...SMALL}>
            <Crate ref={crate} />
          </Physics>
        </Activity>,
      )
      await until(() => (crate.current !== null) === (mode === 'visible'))
      expect(backend.engines.live).toBe(mode === 'visible' ? 1 : 0)
    }
    canvas.frames(30)
    expect(canvas.drawnAt('crate')[1]).toBeLessThan(2)
  })

  test('an equal backend changes nothing, and another takes over the running world', async () => {
    const [crate, engines] = [createRef(), { made: 0, live: 0 }]
    const canvas = await mount(<Crate ref={crate} />, { backend: counted(joltBackend(), engines) })
    const { physics } = canvas
    canvas.frames(20)
    const before = [crate.current, canvas.poseOf(crate)]
    const backends = [joltBackend(), ammoBackend(), ammoBackend(), joltBackend(), joltBackend({ build: 'default' })]
    const made = []
    for (const backend of backends) {
      const swap = vi.spyOn(physics, 'setBackend').mockClear()
      await canvas.show(<Crate ref={crate} />, { backend: counted(backend, engines) })
      await swap.mock.results[0]?.value
      expect(getStats(physics).backend).toBe(backend.name)
      made.push(engines.made)
    }
    expect([made, engines.live]).toEqual([[1, 2, 2, 3, 4], 1])
    expect(canvas.physics).toBe(physics)
    expect([crate.current, canvas.poseOf(crate)]).toEqual(before)
  })

  test.each([
    ['a load that fails', { backend: failing }, { code: 'backend-failed' }],
    ['no backend', { backend: undefined }, { field: 'options.backend' }],
    ['an unknown option', { timeStep: 1 }, { code: 'unknown-setting', field: 'options.timeStep' }],
  ])('%s reaches the error boundary', async (_, props, error) => {
    const canvas = await mount(<Crate />, props)
    expect(canvas.errors.splice(0)).toMatchObject([error])
  })

  test('a swap that fails reaches the error boundary, and the old engine is freed', async () => {
    const backend = counted(joltBackend())
    const canvas = await mount(<Crate />, { backend })
    await canvas.show(<Crate />, { backend: failing })
    await until(() => canvas.errors.length > 0)
    expect(canvas.errors.splice(0)).toMatchObject([{ code: 'backend-failed' }])
    expect(backend.engines.live).toBe(0)
  })

  test('an element outside it is refused by name', async () => {
    const canvas = await createCanvas()
    await canvas.render(<Crate />)
    expect(canvas.errors.splice(0)).toMatchObject([{ message: '<Rigidbody> must be used below a <Physics>' }])
  })

  test('settings change in place, and a world whose settings were removed runs as a new one does', async () => {
    const settings = { gravity: new Vector3(0, -1, 0), tickRate: 30, substeps: 3, solverIterations: 1, slicing: true }
    const pile = (
      <>
        <Ground />
        <Crate rotation={[0.3, 0.2, 0.1]} linearVelocity={[0, -90, 0]} />
      </>
    )
    const [canvas, fresh] = [await mount(null), await mount(pile)]
    const { physics } = canvas
    await canvas.show(null, settings)
    expect(getGravity(physics)).toEqual([0, -1, 0])
    const configure = vi.spyOn(physics, 'configure')
    await canvas.show(null, { ...settings, gravity: new Vector3(0, -1, 0) })
    expect(configure).not.toHaveBeenCalled()
    await canvas.show(pile, {})
    for (const each of [canvas, fresh]) each.frames(40)
    expect(canvas.physics).toBe(physics)
    expect(canvas.drawnAt('crate')).toEqual(fresh.drawnAt('crate'))
  })

  test('another capacity or another world starts again', async () => {
    const [backend, world] = [counted(joltBackend()), createWorld()]
    const canvas = await mount(<Crate />, { backend })
    await canvas.show(<Crate />, { backend, maxEntities: 100 })
    await until(() => canvas.physics.maxEntities === 100)
    await canvas.show(<Crate />, { backend, maxEntities: 100, world })
    await until(() => canvas.physics.world === world)
    expect(query(world, [canvas.physics.components.Rigidbody])).toHaveLength(1)
    expect(backend.engines).toEqual({ made: 3, live: 1 })
  })

  test('uses the physics that a world has, and leaves it as it was', async () => {
    const world = createWorld()
    const physics = await createPhysics(world, { backend: ammoBackend(), gravity: [0, -2, 0], ...SMALL })
    const system = vi.fn()
    const System = () => useTick(system)
    const canvas = await mount([<Crate key="crate" />, <System key="system" />], { world, backend: undefined })
    canvas.frames(61)
    expect(canvas.physics).toBe(physics)
    expect(canvas.drawnAt('crate')[1]).toBeCloseTo(2, 1)
    await canvas.render(null)
    system.mockClear()
    physics.tick()
    expect([getAllEntities(world), getStats(physics).bodies, system.mock.calls]).toEqual([[], 0, []])
    physics.dispose()
  })

  test('moves to the physics that has replaced that of its world, as a hot reload does', async () => {
    const world = createWorld()
    const create = () => createPhysics(world, { backend: joltBackend(), ...SMALL })
    const old = await create()
    const canvas = await mount(<Crate />, { world, backend: undefined })
    old.dispose()
    await canvas.show(<Crate />)
    const physics = await create()
    await canvas.show(<Crate />)
    await until(() => canvas.physics === physics)
    canvas.frames(30)
    expect([canvas.drawnAt('crate')[1] < 2, getAllEntities(world).length]).toEqual([true, 1])
    physics.dispose()
  })

  test('rests once the game has disposed the physics', async () => {
    const canvas = await mount(<Crate />, { debug: true })
    canvas.physics.dispose()
    canvas.frames(2)
    await canvas.show(<Crate position={[1, 1, 1]} mass={2} />, { gravity: [0, 0, 0] })
    await canvas.render(null)
    expect(getAllEntities(canvas.physics.world)).toEqual([])
  })

  test('paused runs no ticks, but draws changes and the ticks that the game runs', async () => {
    const canvas = await mount(<Crate />, { paused: true })
    canvas.frames(10)
    await canvas.show(<Crate position={[2, 3, 0]} />)
    canvas.frames()
    expect([canvas.physics.ticks, canvas.drawnAt('crate')]).toEqual([0, [2, 3, 0]])
    for (let i = 0; i < 31; i++) canvas.physics.tick()
    canvas.frames()
    expect(canvas.drawnAt('crate')[1]).toBeCloseTo(3 - 9.81 / 8, 0.7)
    await canvas.show(<Crate position={[2, 3, 0]} />, {})
    canvas.frames(10, 1 / 50)
    expect(canvas.physics.ticks).toBeGreaterThan(41)
  })

  test('debug draws the colliders while it is on', async () => {
    const canvas = await mount(<Crate />, { debug: { contacts: true } })
    const find = () => canvas.scene.getObjectByName('bitphys debug view')
    const view = find()
    canvas.frames()
    expect(view.children).toHaveLength(1)
    await canvas.show(<Crate />, { debug: { contacts: true } })
    expect(find()).toBe(view)
    await canvas.show(<Crate />, {})
    expect([find(), view.children]).toEqual([undefined, []])
  })

  test("a frame's error goes to the latest onError, or is thrown later, and the frame is drawn", async () => {
    const [crate, onError] = [createRef(), vi.fn()]
    const canvas = await mount(<Crate ref={crate} />)
    const later = vi.spyOn(globalThis, 'queueMicrotask').mockImplementationOnce(() => {})
    canvas.physics.components.Transform.positionX[crate.current] = Number.NaN
    canvas.frames()
    const [[task]] = later.mock.calls
    later.mockRestore()
    expect(task).toThrow('Transform.position')
    expect(canvas.gl.render).toHaveBeenCalledOnce()
    await canvas.show(<Crate ref={crate} />, { onError })
    canvas.physics.components.Transform.positionX[crate.current] = Number.NaN
    canvas.frames()
    expect(onError.mock.calls).toMatchObject([[{ entity: crate.current }]])
  })

  test('a frame renders no React, and useFrame sees where bodies are drawn in it', async () => {
    const [onRender, seen] = [vi.fn(), []]
    const Camera = () => useFrame(({ scene }) => seen.push(scene.getObjectByName('crate').parent.position.y))
    const canvas = await mount(
      <Profiler id="scene" onRender={onRender}>
        <Ground />
        <Crate onContactAdded={() => {}} />
        <Camera />
      </Profiler>,
    )
    onRender.mockClear()
    canvas.frames(20)
    expect(seen.at(-1)).toBe(canvas.drawnAt('crate')[1])
    canvas.frames(100)
    expect(onRender).not.toHaveBeenCalled()
  })

  test('useTick and useAfterTick run the latest function once a tick', async () => {
    const calls = []
    function System({ label }) {
      useAfterTick((_, tick) => calls.push(`after ${label} ${tick}`))
      useTick((dt, tick) => calls.push(`${label} ${tick} ${dt}`))
    }
    const canvas = await mount(<System label="a" />, { tickRate: 50 })
    canvas.frames(1, 0.021)
    await canvas.show(<System label="b" />)
    canvas.frames(1, 0.021)
    await canvas.show(null)
    canvas.frames(3)
    expect(calls).toEqual(['a 0 0.02', 'after a 0', 'b 1 0.02', 'after b 1'])
  })

  test('useSetup runs once for its dependencies, and cleans up while the physics is alive', async () => {
    const calls = []
    function Spawner({ level }) {
      const physics = usePhysics()
      useSetup(() => {
        calls.push(`set up ${level}`)
        return () => calls.push(`clean up ${level} on ${getStats(physics).backend}`)
      }, [physics, level])
    }
    const canvas = await mount(<Spawner level={1} />)
    await canvas.show(<Spawner level={1} />)
    await canvas.show(<Spawner level={2} />)
    await canvas.render(null)
    expect(calls).toEqual(['set up 1', 'clean up 1 on jolt', 'set up 2', 'clean up 2 on jolt'])
  })

  test('a restore brings back an entity that the game had removed', async () => {
    const crate = createRef()
    const canvas = await mount(<Crate ref={crate} />)
    canvas.frames(5)
    const [entity, snapshot] = [crate.current, takeSnapshot(canvas.physics)]
    removeEntity(canvas.physics.world, entity)
    restoreSnapshot(canvas.physics, snapshot)
    canvas.frames(30)
    expect([crate.current, canvas.shows('crate')]).toEqual([entity, true])
    expect(canvas.drawnAt('crate')[1]).toBeLessThan(2)
  })

  test('on demand, it draws each frame while anything moves, none at rest, and again after an impulse', async () => {
    const requests = new Map()
    let [now, id] = [0, 0]
    vi.stubGlobal('requestAnimationFrame', (callback) => requests.set(++id, callback) && id)
    vi.stubGlobal('cancelAnimationFrame', (request) => requests.delete(request))
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now)
    onTestFinished(() => {
      vi.unstubAllGlobals()
      clock.mockRestore()
    })
    const crate = createRef()
    const canvas = await mount([<Ground key="ground" />, <Crate key="crate" ref={crate} />], {}, 'demand')
    /** Runs a 120 Hz display, and returns how many frames were drawn. */
    function display(count: number) {
      canvas.gl.render.mockClear()
      for (let i = 0; i < count; i++) {
        now += 1000 / 120
        for (const [request, callback] of [...requests]) if (requests.delete(request)) act(() => void callback(now))
      }
      return canvas.gl.render.mock.calls.length
    }
    expect(display(60)).toBeGreaterThanOrEqual(58)
    display(300)
    expect(isSleeping(canvas.physics, crate.current)).toBe(true)
    expect(display(240)).toBe(0)
    addImpulse(canvas.physics, crate.current, [0, 5000, 0])
    expect(display(60)).toBeGreaterThanOrEqual(56)
    expect(canvas.drawnAt('crate')[1]).toBeCloseTo(0.5 + 2.5 - 9.81 / 8, 0.7)
    expect(Math.abs(canvas.physics.ticks - 330)).toBeLessThanOrEqual(1)
    await canvas.render(null)
    display(3)
    expect(requests.size).toBe(0)
  })

  test('renders nothing on a server, and loads no engine', () => {
    const backend = { name: 'unused', createEngine: vi.fn() }
    expect(
      renderToString(
        <Physics backend={backend}>
          <Crate />
        </Physics>,
      ),
    ).toBe('')
    expect(backend.createEngine).not.toHaveBeenCalled()
  })
})
