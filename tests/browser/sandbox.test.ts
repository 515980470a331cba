import type { Sandbox } from '@bitphys/sandbox/page/sandbox'
import { SCENES } from '@bitphys/sandbox/scenes/index'
import type { Browser } from 'playwright-core'
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest'
import { hasChromium, launchChromium } from './chromium.js'
import { SandboxPage } from './sandbox-page.js'
import { type Site, serveBuild, serveSources } from './servers.js'

declare const sandbox: Sandbox

/** A lit scene has far more colours than this, and an empty canvas has one. */
const MIN_COLORS = 200
/** Readouts follow the simulation on a timer. */
const READOUT_WAIT = { timeout: 20_000 }

const countChanged = (before: number[], after: number[]) => before.filter((pixel, at) => pixel !== after[at]).length

describe.runIf(hasChromium())('the sandbox', () => {
  let browser: Browser
  let tab: SandboxPage
  const sites: Record<string, Site> = {}

  beforeAll(async () => {
    browser = await launchChromium()
    sites.sources = await serveSources()
    sites.build = await serveBuild()
  })
  afterAll(async () => {
    await browser?.close()
    for (const site of Object.values(sites)) await site.close()
  })
  afterEach(() => expect(tab.takeComplaints()).toEqual([]))

  /** One tab serves a group of tests, since loading and compiling shaders take most of the time. */
  function useTab(site: string, search: string): void {
    beforeAll(async () => {
      tab = await SandboxPage.open(browser, sites[site].url + search)
    })
    afterAll(() => tab.page.close())
  }

  const engines = () => tab.page.evaluate(() => sandbox.runs.map((run) => run.backend))
  const time = () => tab.page.evaluate(() => sandbox.runs[0].stage.time)

  // The split view runs each scene on both engines at once. The sources differ from the build only in how they load.
  describe.each([
    ['sources', ['raid', 'ragdolls', 'your-level']],
    ['build', Object.keys(SCENES)],
  ])('from its %s, on both backends', (site, scenes) => {
    useTab(site, '?split&paused')

    it.each(scenes)('%s moves and is drawn', async (name) => {
      await tab.openScene(SCENES[name].title)
      expect(tab.page.url()).toContain(`scene=${name}`)
      expect(await engines()).toEqual(['jolt', 'ammo'])
      await tab.tick(1)
      const [positions, pictures] = [await tab.positions(), await tab.pictures()]
      await tab.tick(45)
      const [laterPositions, laterPictures] = [await tab.positions(), await tab.pictures()]
      for (const half of [0, 1]) {
        expect(laterPositions[half]).not.toEqual(positions[half])
        expect(new Set(laterPictures[half]).size).toBeGreaterThan(MIN_COLORS)
        expect(countChanged(pictures[half], laterPictures[half])).toBeGreaterThan(0)
      }
    })
  })

  describe('controls', () => {
    const markup = '<img src=x onerror=alert(1)>'
    useTab('build', `?backend=ammo&paused&scene=${encodeURIComponent(markup)}`)

    it('takes the backend from the address, and shows an unknown scene as text', async () => {
      expect(await engines()).toEqual(['ammo'])
      expect(await tab.page.getByRole('alert').textContent()).toContain(markup)
      expect(await tab.page.locator('img').count()).toBe(0)
    })

    it('steps, resets, and runs by itself unless it is paused', async () => {
      await tab.openScene(SCENES.interpolation.title)
      await tab.press('Step one tick')
      expect(await time()).toBeCloseTo(0.1)
      await tab.press('Reset')
      expect(await time()).toBe(0)
      await tab.toggle('paused')
      await tab.page.waitForFunction(() => sandbox.runs[0].stage.time > 0.1, null, { polling: 100 })
      await tab.toggle('paused')
    })

    // The tests that project points rely on a picture having been drawn at the full width since.
    it('plays the multiplayer scene with keys, which move a player first in its own pane and then in all', async () => {
      await tab.openScene(SCENES.multiplayer.title)
      const { keyboard } = tab.page
      /** For each pane, the first player's Z as it is drawn. */
      const drawn = () =>
        tab.page.evaluate(() => {
          sandbox.advance(0)
          return (sandbox.runs[0].stage.hooks.panes ?? []).map(({ stage }) => {
            return stage.scene.getObjectByName('player 1')?.position.z ?? Number.NaN
          })
        })
      for (const key of ['KeyF', 'Comma']) await keyboard.press(key)
      await tab.tick(30)
      await keyboard.down('KeyW')
      await tab.tick(4)
      const [own, onServer, onOther] = await drawn()
      expect(own).toBeLessThan(3.9)
      expect([onServer, onOther]).toEqual([4, 4])
      await tab.tick(16)
      await keyboard.up('KeyW')
      await tab.tick(50)
      const places = await drawn()
      expect(places[1]).toBeLessThan(3)
      expect(places).toEqual(places.map(() => expect.closeTo(places[1], 3)))
    })

    it.each(['interpolate', 'colliders', 'centres of mass'])(
      'draws another picture with %s switched',
      async (label) => {
        await tab.openScene(SCENES.interpolation.title)
        await tab.tick(3)
        const [before] = await tab.pictures()
        await tab.toggle(label)
        expect(countChanged(before, (await tab.pictures())[0])).toBeGreaterThan(0)
        await tab.toggle(label)
      },
    )

    it("passes a scene's own controls to it, and shows its readouts", async () => {
      await tab.openScene(SCENES['shooting-range'].title)
      await tab.toggle('ccd')
      await tab.tick(60)
      await expect.poll(async () => Number(await tab.read('got through')), READOUT_WAIT).toBeGreaterThan(0)
      await tab.toggle('slicing')
      await tab.tick(60)
      await expect.poll(() => tab.read('got through'), READOUT_WAIT).toBe('0')
    })

    it('swaps the backend in mid-fall', async () => {
      await tab.openScene(SCENES.terrain.title)
      await tab.choose('backend', 'ammo.js')
      await tab.tick(1)
      const [start] = await tab.positions()
      await tab.tick(14)
      const [before] = await tab.positions()
      await tab.choose('backend', 'Jolt')
      expect(await engines()).toEqual(['jolt'])
      expect(tab.page.url()).toContain('backend=jolt')
      expect((await tab.positions())[0]).toEqual(before)

      await tab.tick(15)
      const [after] = await tab.positions()
      const highest = start.reduce((best, [, y], entity) => (y > start[best][1] ? entity : best), 0)
      // Ticks 2 to 30 of a free fall.
      expect(start[highest][1] - after[highest][1]).toBeCloseTo((9.81 / 3600) * ((30 * 31) / 2 - 1), 3)
    })

    it('drags a body without turning the camera', async () => {
      await tab.openScene(SCENES.pyramid.title)
      await tab.tick(1)
      const [positions] = await tab.positions()
      const top = positions.findIndex(([x, y]) => Math.abs(x) < 0.1 && y > 7)
      const [x, y] = await tab.project(positions[top])
      await tab.page.mouse.move(x, y)
      await tab.page.mouse.down()
      await tab.page.mouse.move(x + 80, y - 60, { steps: 2 })
      await tab.tick(60)
      const [draggedX, draggedY] = await tab.project((await tab.positions())[0][top])
      await tab.page.mouse.up()
      // Pixels. The box is about 45 across, and may hang below the held point.
      expect(Math.hypot(draggedX - (x + 80), draggedY - (y - 60))).toBeLessThan(45)
      expect(await tab.project(positions[top])).toEqual([x, y])
    })

    it('throws a ball in both halves of the split view', async () => {
      await tab.openScene(SCENES.compounds.title)
      await tab.toggle('split view')
      await tab.tick(1)
      await expect.poll(() => tab.read('bodies awake'), READOUT_WAIT).toMatch(/^6\/\d+ \| 6\/\d+$/)
      await tab.page.mouse.click(300, 400)
      await tab.tick(1)
      await expect.poll(() => tab.read('bodies awake'), READOUT_WAIT).toMatch(/^7\/\d+ \| 7\/\d+$/)
    })
  })
})
