import type { Sandbox } from '@bitphys/sandbox/page/sandbox'
import { expect, it, onTestFinished } from 'vitest'
import { hasChromium, launchChromium } from './chromium.js'
import { SandboxPage } from './sandbox-page.js'
import { serveSources } from './servers.js'

declare const sandbox: Sandbox

it.runIf(hasChromium())(
  'drives over the ramp and through the wall into the pond, on both backends at once',
  async () => {
    const site = await serveSources()
    onTestFinished(() => site.close())
    const browser = await launchChromium()
    onTestFinished(() => browser.close())
    const tab = await SandboxPage.open(browser, `${site.url}?scene=drive&split&paused`)
    const car = (await tab.positions())[0].findIndex(([x, , z]) => x === 0 && z === -70)
    const read = (label: string) =>
      tab.page.evaluate((label) => sandbox.runs.map(({ stage }) => stage.hooks.readouts?.[label]()), label)

    /** Holds keys, and returns where the car then is in each half. */
    async function hold(keys: string[], ticks: number) {
      for (const key of keys) await tab.page.keyboard.down(key)
      await tab.tick(ticks)
      for (const key of keys) await tab.page.keyboard.up(key)
      return (await tab.positions()).map((half) => half[car])
    }

    for (const [, y] of await hold(['KeyW'], 305)) expect(y).toBeGreaterThan(1.2)
    for (const gear of await read('gear')) expect(gear).toBeGreaterThan(2)
    for (const [, , z] of await hold(['KeyW'], 110)) expect(z).toBeGreaterThan(28)
    for (const debris of await read('debris')) expect(debris).toBeGreaterThan(10)
    for (const [, y] of await hold([], 100)) expect(y).toBeLessThan(0.4)
    for (const speed of await read('speed (km/h)')) expect(speed).toBeLessThan(55)

    await hold(['KeyR'], 30)
    for (const [x, , z] of await hold(['ArrowDown', 'ArrowLeft'], 90)) expect([x > 0.5, z < -73]).toEqual([true, true])
    expect(await read('gear')).toEqual(['R', 'R'])
    await hold(['Space'], 120)
    for (const speed of await read('speed (km/h)')) expect(Math.abs(Number(speed))).toBe(0)
    await tab.pictures()
    expect(tab.takeComplaints()).toEqual([])
  },
)
