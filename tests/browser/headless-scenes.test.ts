import { ammoBackend } from '@bitphys/ammo-backend'
import { getStats } from '@bitphys/core'
import { joltBackend } from '@bitphys/jolt-backend'
import { SCENES } from '@bitphys/sandbox/scenes/index'
import joints from '@bitphys/sandbox/scenes/joints'
import pyramid from '@bitphys/sandbox/scenes/pyramid'
import shootingRange from '@bitphys/sandbox/scenes/shooting-range'
import tableTop from '@bitphys/sandbox/scenes/table-top'
import type { SceneDefinition, Settings } from '@bitphys/sandbox/stage/scene'
import { createStage } from '@bitphys/sandbox/stage/stage'
import { query } from 'bitecs'
import { describe, expect, it, onTestFinished } from 'vitest'

describe.each([
  ['jolt', joltBackend()],
  ['ammo', ammoBackend()],
])('without a browser, on %s', (_, backend) => {
  async function start(scene: SceneDefinition, settings: Settings = {}) {
    const stage = await createStage(scene, { backend, maxBodies: 2048 }, { ...scene.settings, ...settings })
    onTestFinished(() => stage.dispose())
    const run = (frames: number) => {
      for (let frame = 0; frame < frames; frame++) stage.frame(1 / 60)
    }
    return { stage, run }
  }

  it.each(Object.keys(SCENES))('%s builds and moves', async (name) => {
    const { stage, run } = await start(SCENES[name])
    const { RenderTransform } = stage.physics.components
    const places = () =>
      Array.from(query(stage.world, [RenderTransform])).flatMap((entity) =>
        [RenderTransform.positionX, RenderTransform.positionY, RenderTransform.positionZ].map((axis) => axis[entity]),
      )
    run(1)
    const before = places()
    run(40)
    expect(places().slice(0, before.length)).not.toEqual(before)
    expect(places().every(Number.isFinite)).toBe(true)
    for (const read of Object.values(stage.hooks.readouts ?? {})) expect(String(read())).not.toMatch(/NaN|undefined/)
  })

  it('builds the pyramid with 1,240 boxes', async () => {
    const { stage, run } = await start(pyramid, { layers: 15, cannonball: false })
    run(1)
    expect(getStats(stage.physics).awakeBodies).toBe(1240)
  })

  it('leaves the table top standing and at rest', async () => {
    const { stage, run } = await start(tableTop)
    run(14 * 60)
    const read = (label: string) => Number.parseFloat(String(stage.hooks.readouts?.[label]()))
    expect(Math.abs(read('tower') - 270)).toBeLessThan(5)
    expect(Math.abs(read('ten coins') - 22)).toBeLessThan(2.2)
    expect([read('balls rolling'), read('in the bucket')]).toEqual([0, 12])
  })

  it.each([
    [1000, false],
    [20, true],
  ])('the bridge of %d kN breaks under its boulder: %s, and the rope swing holds', async (strength, breaks) => {
    const { stage, run } = await start(joints, { strength })
    const read = (label: string) => Number(stage.hooks.readouts?.[label]())
    for (let second = 0; second < 12; second++) {
      run(60)
      expect(read('rope stretch (%)')).toBeLessThan(1)
    }
    expect(read('broken') > 0).toBe(breaks)
    // Without the boulder, the planks and the crates pull with 5 kN.
    expect(read('load (kN)') > 12).toBe(!breaks)
  })

  it.each<[Settings, boolean]>([
    [{ ccd: false }, true],
    [{ ccd: true }, false],
    [{ ccd: false, substeps: 32 }, false],
    [{ ccd: false, slicing: true }, false],
    [{ ccd: false, speedCap: true }, false],
    [{ ccd: false, rayBullets: true }, false],
  ])('the shooting range with %j lets shots through: %s', async (settings, leaks) => {
    const { stage, run } = await start(shootingRange, settings)
    run(200)
    expect(Number(stage.hooks.readouts?.['got through']()) > 0).toBe(leaks)
  })
})
