import type { Browser } from 'playwright-core'
import { afterAll, afterEach, beforeAll, describe, expect } from 'vitest'
import { hasChromium, launchChromium } from './chromium.js'
import { testDrops } from './dropped-files.js'
import { testPlaying } from './playing.js'
import { SandboxPage } from './sandbox-page.js'
import { type Site, serveSources } from './servers.js'

// One tab serves them all, since loading it takes longer than most of the tests.
describe.runIf(hasChromium())('in the sandbox', () => {
  let browser: Browser
  let site: Site
  let tab: SandboxPage

  beforeAll(async () => {
    browser = await launchChromium()
    site = await serveSources()
    tab = await SandboxPage.open(browser, `${site.url}?scene=interpolation&paused`, { still: true })
  })
  afterAll(async () => {
    await browser?.close()
    await site?.close()
  })
  afterEach(() => expect(tab.takeComplaints()).toEqual([]))

  describe('what is dropped', () => testDrops(() => tab))
  describe('a scene that is played', () => testPlaying(() => tab))
})
