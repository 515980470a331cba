import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { hasChromium, launchChromium } from './chromium.js'
import { SandboxPage } from './sandbox-page.js'
import { type Site, serveBuild, serveSources } from './servers.js'

const SEARCH = '?scene=terrain&paused'
const TICKS = 90
/** Readouts follow the simulation on a timer, and a browser takes seconds to end a worker that sleeps. */
const WAIT = { timeout: 20_000 }

describe.runIf(hasChromium())('threads in a page', () => {
  let browser: Browser
  beforeAll(async () => {
    browser = await launchChromium()
  })
  afterAll(() => browser?.close())

  describe.each([
    ['sources', serveSources],
    ['build', serveBuild],
  ])("from the sandbox's %s", (kind, serve) => {
    let site: Site
    let tab: SandboxPage
    /** Where one thread has put the bodies after `TICKS`. */
    let expected: number[][][]

    const downloads = () => tab.page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name))

    async function expectSameOn(threads: number) {
      await tab.tick(TICKS)
      expect(await tab.positions()).toEqual(expected)
      await expect.poll(() => tab.read('threads'), WAIT).toBe(String(threads))
    }

    async function reopenWithThreads() {
      await tab.page.goto(`${site.url}${SEARCH}&threads`)
      await tab.settle()
    }

    beforeAll(async () => {
      site = await serve()
      tab = await SandboxPage.open(browser, site.url + SEARCH)
      const giveTwoProcessors = () => void Object.defineProperty(navigator, 'hardwareConcurrency', { value: 2 })
      await tab.page.evaluate(giveTwoProcessors)
      await tab.page.addInitScript(giveTwoProcessors)
      await tab.tick(TICKS)
      expected = await tab.positions()
    })
    afterAll(async () => {
      await tab?.page.close()
      await site?.close()
    })

    it('the switch starts a worker that changes no result, and ends it again', async () => {
      expect(tab.page.workers()).toEqual([])
      await tab.toggle('Jolt threads')
      expect(tab.page.url()).toContain('&threads')
      await expectSameOn(2)
      expect(tab.page.workers()).toHaveLength(1)
      await tab.toggle('Jolt threads')
      await expect.poll(() => tab.page.workers().length, WAIT).toBe(0)
      expect(tab.takeComplaints()).toEqual([])
    })

    if (kind === 'sources') return

    it('a worker that traps does not hang the page', async () => {
      // Without the listener, a worker traps on the first contact that it finds.
      await tab.page.evaluate(() => {
        const { postMessage } = Worker.prototype
        Worker.prototype.postMessage = function (assignment) {
          postMessage.call(this, { ...assignment, extensions: assignment.extensions.slice(1) })
        }
      })
      await tab.toggle('Jolt threads')
      const thrown = await tab.tick(2000).then(() => '', String)
      expect(thrown + tab.takeComplaints()).toContain('Jolt failed in a worker')
    })

    it('one thread runs if the script of a worker is missing', async () => {
      await tab.page.route('**/jolt-worker*', (route) => route.fulfill({ status: 404 }), { times: 1 })
      await reopenWithThreads()
      await expectSameOn(1)
      expect(tab.takeComplaints()).toContainEqual(expect.stringContaining('a worker did not start'))
    })

    it('the SIMD build runs on one thread without isolation, and says so', async () => {
      await tab.page.route(
        ({ search }) => search !== '',
        async (route) => route.fulfill({ contentType: 'text/html', body: await (await route.fetch()).text() }),
      )
      await reopenWithThreads()
      expect(await tab.page.evaluate(() => crossOriginIsolated)).toBe(false)
      await expectSameOn(1)
      expect((await downloads()).filter((name) => name.endsWith('.wasm'))).toEqual([expect.stringContaining('simd')])
      expect(tab.takeComplaints()).toEqual([expect.stringContaining('not cross-origin isolated')])
    })
  })
})
