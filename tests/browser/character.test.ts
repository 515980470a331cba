import type { Sandbox } from '@bitphys/sandbox/page/sandbox'
import type { Browser } from 'playwright-core'
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest'
import { hasChromium, launchChromium } from './chromium.js'
import { SandboxPage } from './sandbox-page.js'
import { type Site, serveSources } from './servers.js'

declare const sandbox: Sandbox

const COURSE_START = [0, 0, 15]

describe.runIf(hasChromium())('the scenes with a character, played on both backends at once', () => {
  let browser: Browser
  let site: Site
  let tab: SandboxPage
  let player: number

  beforeAll(async () => {
    browser = await launchChromium()
    site = await serveSources()
    tab = await SandboxPage.open(browser, `${site.url}?scene=character&split&paused`)
  })
  afterAll(async () => {
    await browser?.close()
    await site?.close()
  })
  afterEach(() => expect(tab.takeComplaints()).toEqual([]))

  async function hold(keys: string[], ticks: number) {
    for (const key of keys) await tab.page.keyboard.down(key)
    await tab.tick(ticks)
    for (const key of keys) await tab.page.keyboard.up(key)
  }

  async function expectAt(expected: number[], digits = 1) {
    for (const half of await tab.positions()) {
      expect(half[player]).toEqual(expected.map((value) => expect.closeTo(value, digits)))
    }
  }

  /** Draws a picture without a tick, and returns where the camera is and which way it looks. */
  const film = () =>
    tab.page.evaluate(() => {
      sandbox.advance(0)
      const { camera } = sandbox.viewer
      return { from: camera.position.toArray(), toward: camera.getWorldDirection(camera.position.clone()).toArray() }
    })

  it('takes the stairs, the slope, the crawl space and the jump pad by keyboard', async () => {
    await open('Character course', COURSE_START)
    await hold(['KeyW'], 72)
    await expectAt([0, 1.2, 9])
    await hold(['KeyW'], 120)
    await expectAt([0, 0, 2.8])
    await hold(['KeyW', 'KeyC'], 96)
    await expectAt([0, 0, -1.2])
    await hold(['KeyW'], 110)
    for (const half of await tab.positions()) expect(half[player][1]).toBeCloseTo(4)
  })

  it('jumps, dashes and pushes crates', async () => {
    await open('Character course', COURSE_START)
    await hold(['Space'], 21)
    await expectAt([0, 1.2, 15])
    await hold(['KeyD'], 61)
    await hold(['ShiftLeft'], 60)
    await expectAt([5.08, 0, 15 - 30 / 8])
    await hold(['KeyW'], 40)
    for (const half of await tab.positions()) expect(half[player][2]).toBeLessThan(9.5)
  })

  it('looks with the mouse in the same picture, in third and first person', async () => {
    await open('Character course', COURSE_START)
    expect((await film()).from[2]).toBeGreaterThan(18)
    await tab.page.keyboard.press('KeyV')
    await tab.page.mouse.move(300, 400)
    await tab.page.mouse.down()
    await tab.page.mouse.move(500, 300, { steps: 2 })
    await tab.page.mouse.up()
    const { from, toward } = await film()
    expect(from).toEqual([0, 1.65, 15].map((value) => expect.closeTo(value)))
    expect(toward).toEqual([Math.sin(0.5), 0, -Math.cos(0.5)].map((value) => expect.closeTo(value)))
    await hold(['KeyS'], 12)
    await expectAt([-Math.sin(0.5), 0, 15 + Math.cos(0.5)])
  })

  async function open(title: string, start: number[]) {
    await tab.openScene(title)
    await tab.press('Reset')
    await tab.tick(2)
    player = (await tab.positions())[0].findIndex(
      (place, entity) => entity > 0 && place.every((value, axis) => Math.abs(value - start[axis]) < 0.01),
    )
  }

  it('gets through the platformer by keyboard', async () => {
    await open('Platformer', [0, 0, 0])
    await hold(['KeyD'], 35)
    for (const height of [1.4, 2.8]) {
      await hold(['Space'], 40)
      await expectAt([3.5, height, 0])
    }
    for (const height of [1.4, 0]) {
      await hold(['KeyS'], 30)
      await expectAt([3.5, height, 0])
    }
    await hold(['KeyD'], 60)
    // The belt takes it back to its start.
    await hold([], 20)
    await expectAt([8, 0, 0])
    await hold(['KeyD'], 160)
    await hold(['KeyD', 'KeyW'], 90)
    await expectAt([17.35, 5, 0])
    await hold(['KeyD'], 120)
    await expectAt([23.4, 3.27, 0], 0)
    await hold(['KeyD', 'KeyS'], 70)
    await hold(['KeyD', 'KeyW'], 120)
    await expectAt([31.7, 5, 0])
    await hold(['KeyD', 'Space'], 21)
    await hold(['KeyD', 'Space'], 40)
    await expectAt([34.6, 7.6, 0], 0)
    await hold(['KeyD'], 10)
    await hold(['KeyD', 'Space'], 25)
    await hold(['KeyD', 'KeyE'], 80)
    await hold(['KeyD'], 10)
    await hold(['KeyD', 'Space'], 85)
    await expectAt([51.9, 7, 0], 0)
    await hold(['KeyD'], 130)
    await expectAt([60.2, 13, 0], 0)
  })

  it('runs round the small planet, and jumps on its underside', async () => {
    await open('Small planet', [0, 9, 0])
    await hold(['KeyW'], 374)
    await expectAt([0, -9.75, 0], 0)
    await hold(['Space'], 21)
    await expectAt([0, -10.95, 0], 0)
    await hold([], 30)
    await hold(['KeyW'], 374)
    await expectAt([0, 9, 0], 0)
    const awake = await tab.page.evaluate(() =>
      sandbox.runs.map(({ stage }) => stage.hooks.readouts?.['props awake']()),
    )
    expect(awake).toEqual([0, 0])
  })

  it('is played with a gamepad', async () => {
    await open('Character course', COURSE_START)
    await tab.page.evaluate(() => {
      const pad = { connected: true, axes: [0.5, 0, 0, 0], buttons: [{ pressed: true }] }
      Object.defineProperty(navigator, 'getGamepads', { value: () => [null, pad] })
    })
    await tab.tick(21)
    await expectAt([0.875, 1.2, 15])
  })
})
