import type { Sandbox } from '@bitphys/sandbox/page/sandbox'
import { expect, it, onTestFinished } from 'vitest'
import { hasChromium, launchChromium } from './chromium.js'
import { SandboxPage } from './sandbox-page.js'
import { serveSources } from './servers.js'

declare const sandbox: Sandbox

it.runIf(hasChromium())('the front page is the game, whose start is played with real input', async () => {
  const browser = await launchChromium()
  const site = await serveSources()
  onTestFinished(async () => {
    await browser.close()
    await site.close()
  })
  const tab = await SandboxPage.open(browser, `${site.url}?paused`)
  const { keyboard, mouse } = tab.page
  const eyes = () =>
    tab.page.evaluate(() => {
      sandbox.advance(0)
      return sandbox.viewer.camera.position.toArray()
    })

  await tab.tick(5)
  await keyboard.down('KeyW')
  await tab.tick(43)
  await keyboard.press('Space')
  await tab.tick(62)
  await keyboard.press('Space')
  await tab.tick(6)
  await keyboard.press('ShiftLeft')
  await tab.choose('backend', 'ammo.js')
  await tab.tick(70)
  await keyboard.up('KeyW')
  const [, height, depth] = await eyes()
  expect(height).toBeCloseTo(1.65, 1)
  expect(depth).toBeLessThan(-14)

  await mouse.click(480, 360)
  await tab.page.waitForFunction(() => document.pointerLockElement !== null, undefined, { polling: 50 })
  await tab.press('Reset')
  await tab.tick(5)
  // From the start, the first pot is 0.7 rad to the right and 0.33 rad down.
  await mouse.move(480 + 278, 360 + 33)
  await mouse.down()
  await mouse.up()
  await tab.tick(10)
  expect(await tab.page.evaluate(() => sandbox.runs[0].stage.hooks.readouts?.shattered())).toBe(1)

  await tab.page.evaluate(() => {
    // The player is made just before his head, which is at eye height. The exit is at the far end of the hall.
    const { positionY, positionZ } = sandbox.runs[0].stage.physics.components.Transform
    const player = positionY.findIndex((y) => Math.abs(y - 1.65) < 1e-3) - 1
    positionY[player] = 3
    positionZ[player] = -51
  })
  await tab.tick(3)
  await tab.page.getByText(/^You made it in/).waitFor()
  await keyboard.press('KeyR')
  await tab.settle()
  await tab.page.locator('#outcome').waitFor({ state: 'hidden' })

  await tab.page.evaluate(() => {
    sandbox.viewer.canvas.requestPointerLock = () => Promise.reject(new DOMException('Refused', 'SecurityError'))
    document.exitPointerLock()
  })
  await tab.page.waitForFunction(() => document.pointerLockElement === null, undefined, { polling: 50 })
  await tab.tick(5)
  await mouse.click(300, 360)
  await mouse.down()
  await mouse.move(300 + 278, 360 + 33)
  await mouse.up()
  await mouse.click(480, 360)
  await tab.tick(10)
  expect(await tab.page.evaluate(() => sandbox.runs[0].stage.hooks.readouts?.shattered())).toBe(1)
  expect(tab.takeComplaints()).toEqual([])
})
