import { readFile } from 'node:fs/promises'
import type { Sandbox } from '@bitphys/sandbox/page/sandbox'
import { SCENES } from '@bitphys/sandbox/scenes/index'
import type { Browser, Route } from 'playwright-core'
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest'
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
      tab = await SandboxPage.open(browser, sites[site].url + search, { still: true })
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

    it("fetches a scene's source only when asked, shows it as text, and follows its imports", async () => {
      await tab.openScene(SCENES.queries.title)
      const source = tab.page.locator('#source-text')
      const file = (path: string) => readFile(new URL(`../../apps/sandbox/src/${path}`, import.meta.url), 'utf8')
      const fetched = tab.page.waitForRequest(/queries/)
      await tab.page.getByRole('link', { name: 'Source' }).dispatchEvent('click')
      await fetched
      await expect.poll(() => source.textContent(), READOUT_WAIT).toBe(await file('scenes/queries.ts'))
      await source.getByRole('link', { name: 'stage/scene' }).dispatchEvent('click')
      await expect.poll(() => source.textContent(), READOUT_WAIT).toBe(await file('stage/scene.ts'))
      await tab.page.keyboard.press('Escape')
      expect(await source.isVisible()).toBe(false)
    })
  })

  describe('controls', () => {
    const markup = '<img src=x onerror=alert(1)>'
    /** The downloads of engines, which wait until a test lets them through. */
    const downloads: Route[] = []
    const nextDownload = () => vi.waitUntil(() => downloads.shift(), READOUT_WAIT)
    beforeAll(async () => {
      tab = await SandboxPage.blank(browser, { still: true })
      await tab.page.route('**/*.wasm', (route) => void downloads.push(route))
      await tab.page.goto(`${sites.build.url}?backend=ammo&paused&scene=${encodeURIComponent(markup)}`)
    })

    it('says which engine it is waiting for', async () => {
      const download = await nextDownload()
      const loading = tab.page.locator('#loading')
      expect([await loading.isVisible(), await loading.innerText()]).toEqual([true, expect.stringContaining('ammo.js')])
      expect(await tab.page.locator('nav a').count()).toBe(Object.keys(SCENES).length)
      await download.continue()
      await tab.settle()
      expect(await loading.isVisible()).toBe(false)
    })

    it('takes the backend from the address, and shows an unknown scene as text', async () => {
      expect(await engines()).toEqual(['ammo'])
      expect(await tab.page.getByRole('alert').textContent()).toContain(markup)
      expect(await tab.page.locator('img').count()).toBe(0)
    })

    it('takes an error away once a retry has worked', async () => {
      await Promise.all([
        tab.toggle('split view'),
        nextDownload().then((download) => download.fulfill({ status: 503 })),
      ])
      await tab.page.unrouteAll()
      expect(await tab.message()).toMatch(/^Jolt.*503/)
      expect(await tab.page.getByRole('button', { name: 'Try again' }).isVisible()).toBe(true)
      for (const complaint of tab.takeComplaints()) expect(complaint).toMatch(/503|jolt.*wasm/)
      await tab.press('Reset')
      expect([await engines(), await tab.message()]).toEqual([['jolt', 'ammo'], ''])
      await tab.toggle('split view')
    })

    it('goes back and forward through the scenes, each with its settings', async () => {
      const go = async (way: 'goBack' | 'goForward') => {
        await tab.page[way]()
        await tab.settle()
        return tab.page.evaluate(() => sandbox.state)
      }
      await tab.openScene(SCENES['shooting-range'].title)
      await tab.toggle('ccd')
      await tab.toggle('fixed frames')
      expect(tab.page.url()).toMatch(/&fixedFrames&scene.ccd=false$/)
      // The second is asked for while the first is still loading.
      await tab.page.evaluate(() => Promise.all([sandbox.open('queries'), sandbox.open('compounds')]))
      expect((await go('goBack')).scene).toBe('queries')
      expect(await go('goBack')).toMatchObject({ scene: 'shooting-range', fixedFrames: true, settings: { ccd: false } })
      expect(await tab.row('ccd').locator('input').isChecked()).toBe(false)
      expect(await go('goForward')).toMatchObject({ scene: 'queries', fixedFrames: false })
    })

    it('gives keys to the scene after a click on the panel, and to a control that was reached with Tab', async () => {
      const { keyboard } = tab.page
      const held = () => tab.page.evaluate(() => [...sandbox.runs[0].stage.keys])
      const state = () => tab.page.evaluate(() => sandbox.state)
      await tab.press('Controls')
      await tab.choose('backend', 'Jolt')
      const before = await state()
      for (const [label, selector, key] of [
        ['backend', 'select', 'KeyA'],
        ['backend', 'select', 'ArrowDown'],
        ['paused', 'input', 'Space'],
        ['tick rate', '.tp-sldv_t', 'ArrowLeft'],
        ['tick rate', 'input', 'KeyW'],
        ['contacts', 'input', 'KeyD'],
      ]) {
        await tab.row(label).dispatchEvent('pointerdown')
        await tab.row(label).locator(selector).focus()
        await keyboard.down(key)
        expect(await held()).toEqual([key])
        await keyboard.up(key)
      }
      expect(await state()).toEqual(before)

      await tab.row('split view').locator('input').focus()
      await keyboard.press('Shift+Tab')
      await keyboard.press('KeyA')
      await tab.settle()
      expect(await engines()).toEqual(['ammo'])
      await keyboard.press('Escape')
      await tab.press('Controls')
    })

    it('steps, resets, and runs by itself unless it is paused', async () => {
      await tab.openScene(SCENES.interpolation.title)
      await tab.press('Step one tick')
      expect(await time()).toBeCloseTo(0.1)
      await tab.press('Reset')
      expect(await time()).toBe(0)
      await tab.toggle('paused')
      await expect.poll(() => tab.animate().then(time), READOUT_WAIT).toBeGreaterThan(0.1)
      await tab.toggle('paused')
    })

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
      await tab.animate()
      await tab.page.mouse.click(300, 400)
      await tab.tick(1)
      await expect.poll(() => tab.read('bodies awake'), READOUT_WAIT).toMatch(/^7\/\d+ \| 7\/\d+$/)
    })
  })
})
