import type { Sandbox } from '@bitphys/sandbox/page/sandbox'
import type { CDPSession } from 'playwright-core'
import { beforeAll, describe, expect, it, vi } from 'vitest'
import type { SandboxPage } from './sandbox-page.js'

declare const sandbox: Sandbox

const COURSE_START = [0, 0, 15]

/** The tests of playing with keys, mouse, gamepad and touch. They leave the tab as a phone's. */
export function testPlaying(getTab: () => SandboxPage): void {
  let tab: SandboxPage
  let player: number

  beforeAll(async () => {
    tab = getTab()
    await tab.visit('?paused')
  })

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

  async function open(title: string, start: number[]) {
    await tab.openScene(title)
    await tab.tick(2)
    player = (await tab.positions())[0].findIndex(
      (place, entity) => entity > 0 && place.every((value, axis) => Math.abs(value - start[axis]) < 0.01),
    )
  }

  describe('with keys and mouse', () => {
    it('is the raid on the front page, which is won, and started again', async () => {
      const { keyboard, mouse } = tab.page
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
      const [, height, depth] = (await tab.film()).from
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
      expect(await tab.readout('shattered')).toEqual([1])

      await tab.page.evaluate(() => {
        // The player is made just before his head, which is at eye height. The exit is at the far end of the hall.
        const { positionY, positionZ } = sandbox.runs[0].stage.physics.components.Transform
        const player = positionY.findIndex((y) => Math.abs(y - 1.65) < 1e-3) - 1
        positionY[player] = 3
        positionZ[player] = -51
      })
      await tab.tick(3)
      await tab.animate()
      await tab.page.getByText(/^You made it in/).waitFor()
      await keyboard.press('KeyR')
      await tab.settle()
      await tab.animate()
      expect(await tab.page.locator('#outcome').isHidden()).toBe(true)
    })

    it.each([
      ['a rejection', () => Promise.reject(new DOMException('Refused', 'SecurityError'))],
      ['an event', () => void setTimeout(() => document.dispatchEvent(new Event('pointerlockerror')))],
      ['having no such method', undefined],
    ])('shoots at the first click where the browser refuses to capture the mouse by %s', async (_, refuse) => {
      const { mouse } = tab.page
      await tab.page.evaluate(() => document.exitPointerLock())
      await tab.page.waitForFunction(() => document.pointerLockElement === null, undefined, { polling: 50 })
      await tab.page.evaluate(`sandbox.viewer.canvas.requestPointerLock = ${refuse}
      document.dispatchEvent(new Event('pointerlockchange'))`)
      await tab.press('Reset')
      await tab.tick(5)
      await mouse.move(300, 360)
      await mouse.down()
      await mouse.move(300 + 278, 360 + 33)
      await mouse.up()
      await mouse.click(480, 360)
      await expect.poll(() => tab.tick(10).then(() => tab.readout('shattered'))).toEqual([1])
    })

    describe('on both backends at once', () => {
      beforeAll(() => tab.toggle('split view'))

      it('drives over the ramp and through the wall into the pond', async () => {
        await tab.openScene('Drive')
        const car = (await tab.positions())[0].findIndex(([x, , z]) => x === 0 && z === -70)

        /** Holds keys, and returns where the car then is in each half. */
        async function drive(keys: string[], ticks: number) {
          await hold(keys, ticks)
          return (await tab.positions()).map((half) => half[car])
        }

        for (const [, y] of await drive(['KeyW'], 305)) expect(y).toBeGreaterThan(1.2)
        for (const gear of await tab.readout('gear')) expect(gear).toBeGreaterThan(2)
        for (const [, , z] of await drive(['KeyW'], 110)) expect(z).toBeGreaterThan(28)
        for (const debris of await tab.readout('debris')) expect(debris).toBeGreaterThan(10)
        for (const [, y] of await drive([], 100)) expect(y).toBeLessThan(0.4)
        for (const speed of await tab.readout('speed (km/h)')) expect(speed).toBeLessThan(55)

        await drive(['KeyR'], 30)
        for (const [x, , z] of await drive(['ArrowDown', 'ArrowLeft'], 90))
          expect([x > 0.5, z < -73]).toEqual([true, true])
        expect(await tab.readout('gear')).toEqual(['R', 'R'])
        await drive(['Space'], 120)
        for (const speed of await tab.readout('speed (km/h)')) expect(Math.abs(Number(speed))).toBe(0)
        await tab.pictures()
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
        expect((await tab.film()).from[2]).toBeGreaterThan(18)
        await tab.page.keyboard.press('KeyV')
        await tab.page.mouse.move(300, 400)
        await tab.page.mouse.down()
        await tab.page.mouse.move(500, 300, { steps: 2 })
        await tab.page.mouse.up()
        const { from, toward } = await tab.film()
        expect(from).toEqual([0, 1.65, 15].map((value) => expect.closeTo(value)))
        expect(toward).toEqual([Math.sin(0.5), 0, -Math.cos(0.5)].map((value) => expect.closeTo(value)))
        await hold(['KeyS'], 12)
        await expectAt([-Math.sin(0.5), 0, 15 + Math.cos(0.5)])
      })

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
        expect(await tab.readout('props awake')).toEqual([0, 0])
      })

      it('is played with a gamepad', async () => {
        await open('Character course', COURSE_START)
        await tab.page.evaluate(() => {
          const pad = { connected: true, axes: [0.5, 0, 0, 0], buttons: [{ pressed: true }] }
          Object.defineProperty(navigator, 'getGamepads', { value: () => [null, pad], configurable: true })
        })
        await tab.tick(21)
        await tab.page.evaluate('delete navigator.getGamepads')
        await expectAt([0.875, 1.2, 15])
      })
    })
  })

  describe('on a phone', () => {
    const UPRIGHT = { width: 390, height: 720 }
    const SIDEWAYS = { width: 780, height: 340 }
    let session: CDPSession
    type Finger = { id: number; x: number; y: number }

    beforeAll(async () => {
      session = await tab.page.context().newCDPSession(tab.page)
      await session.send('Emulation.setTouchEmulationEnabled', { enabled: true, maxTouchPoints: 5 })
      await tab.page.setViewportSize(UPRIGHT)
      await tab.visit('?paused')
      await vi.waitUntil(() => tab.animate().then(() => tab.page.locator('.stick').count()), { timeout: 20_000 })
    })

    const boxOf = async (selector: string) =>
      (await tab.page.locator(selector).first().boundingBox()) ?? expect.fail(selector)

    /** A finger on an element, so many radii from its middle. */
    async function finger(id: number, selector: string, right = 0, down = 0): Promise<Finger> {
      const { x, y, width, height } = await boxOf(selector)
      return { id, x: x + ((1 + right) * width) / 2, y: y + ((1 + down) * height) / 2 }
    }

    async function touch(type: 'touchStart' | 'touchMove' | 'touchEnd', ...touchPoints: Finger[]) {
      await session.send('Input.dispatchTouchEvent', { type, touchPoints })
    }

    /** Holds buttons, and the first stick if it is given a way. */
    async function press(labels: string[], ticks: number, way?: [right: number, down: number]) {
      const buttons = labels.map((label, id) => finger(id, `#pads button:text-is("${label}")`))
      await touch('touchStart', ...(await Promise.all([...buttons, ...(way ? [finger(9, '.stick', ...way)] : [])])))
      await tab.tick(ticks)
      await touch('touchEnd')
    }

    it('looks with one finger while another is on the stick, and shoots with a button or a tap', async () => {
      const tap = () => touch('touchStart', { id: 0, x: 200, y: 200 }).then(() => touch('touchEnd'))
      for (const shoot of [() => press(['shoot'], 0), tap]) {
        await tab.press('Reset')
        await tab.tick(5)
        const [thumb, start] = [await finger(0, '.stick'), await finger(1, '#view')]
        await touch('touchStart', thumb)
        await touch('touchStart', thumb, start)
        await touch('touchMove', thumb, { ...start, x: start.x + 278 / 2.5, y: start.y + 33 / 2.5 })
        await touch('touchEnd')
        await tab.tick(10)
        expect(await tab.readout('shattered')).toEqual([0])
        await shoot()
        await tab.tick(10)
        expect(await tab.readout('shattered')).toEqual([1])
      }
    })

    it('runs and jumps at once, and stops when the fingers lift', async () => {
      await open('Character course', COURSE_START)
      await press(['jump'], 21, [0.8, 0.1])
      await expectAt([1.75, 1.2, 15])
      expect(await tab.page.evaluate(() => sandbox.runs[0].stage.keys.size)).toBe(0)
    })

    it('drives and steers', async () => {
      await tab.openScene('Drive')
      const car = (await tab.positions())[0].findIndex(([x, , z]) => x === 0 && z === -70)
      await press(['gas'], 90, [-0.8, 0])
      const [x, , z] = (await tab.positions())[0][car]
      expect([x > 0.5, z > -68]).toEqual([true, true])
    })

    it('changes its buttons when the scene does', async () => {
      await tab.openScene('Your level')
      await press(['walk'], 1)
      await tab.animate()
      expect(await tab.page.locator('#pads button').allTextContents()).toContain('jump')
      await press(['leave'], 1)
      await tab.animate()
      expect(await tab.page.locator('#pads button').allTextContents()).toEqual(['walk'])
    })

    it.each([UPRIGHT, SIDEWAYS])('keeps most of %j for the view, and no panel covers it', async (size) => {
      await tab.openScene('Queries')
      await tab.page.setViewportSize(size)
      const share = ({ width, height }: typeof size) => (width * height) / (size.width * size.height)
      await expect.poll(async () => share(await boxOf('#view'))).toBeGreaterThan(0.8)
      for (const [button, selector] of [
        ['Scenes', 'nav'],
        ['Controls', '#panel'],
      ]) {
        await tab.press(button)
        const [view, panel] = [await boxOf('#view'), await boxOf(selector)]
        expect(share(view)).toBeGreaterThan(0.45)
        expect(
          panel.y + 1 > view.y + view.height || panel.x + 1 > view.x + view.width || panel.x + panel.width < view.x + 1,
        ).toBe(true)
      }
      await tab.press('Controls')
      expect(await tab.page.locator('nav:visible, #panel:visible').count()).toBe(0)
    })
  })
}
