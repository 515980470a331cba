import type { Sandbox } from '@bitphys/sandbox/page/sandbox'
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core'

declare const sandbox: Sandbox
declare const nextPicture: FrameRequestCallback

/** Software WebGL pays for each pixel. The page is laid out at this size, and drawn at a quarter of it. */
const VIEWPORT = { width: 960, height: 720 }
const PIXEL_RATIO = 0.25
/** Milliseconds between the pictures that no test asked for, which would otherwise take all of the processor. */
const PICTURE_INTERVAL = 700
/** Milliseconds. A fresh development server transforms hundreds of files for the first page. */
const LOAD_TIMEOUT = 100_000

/** The browser's remark on reading pixels back, which the tests and its software compositor do. */
const READBACK_WARNING = /GPU stall due to ReadPixels/

export interface TabOptions extends BrowserContextOptions {
  /** No picture is drawn unless the test asks for it. */
  still?: boolean
}

/** The sandbox in a browser tab. */
export class SandboxPage {
  /** Errors and warnings of the console, and requests that failed. */
  private readonly complaints: string[] = []

  private constructor(readonly page: Page) {
    page.on('pageerror', (error) => this.complaints.push(error.stack ?? error.message))
    page.on('requestfailed', (request) => this.complaints.push(`Failed to load ${request.url()}`))
    page.on('console', (message) => {
      const isComplaint = ['error', 'warning'].includes(message.type()) && !READBACK_WARNING.test(message.text())
      if (isComplaint) this.complaints.push(message.text())
    })
  }

  static async open(browser: Browser, url: string, options?: TabOptions): Promise<SandboxPage> {
    const tab = await SandboxPage.blank(browser, options)
    await tab.page.goto(url)
    await tab.settle()
    return tab
  }

  static async blank(browser: Browser, { still, ...options }: TabOptions = {}): Promise<SandboxPage> {
    // A progress bar would have the page composed again sixty times a second.
    const usual = { viewport: VIEWPORT, deviceScaleFactor: PIXEL_RATIO, reducedMotion: 'reduce' } as const
    const page = await browser.newPage({ ...usual, ...options })
    page.setDefaultNavigationTimeout(LOAD_TIMEOUT)
    await page.addInitScript(
      ({ still, interval }) => {
        const request = requestAnimationFrame
        window.requestAnimationFrame = (callback) => {
          Object.assign(window, { nextPicture: callback })
          return still ? 0 : window.setTimeout(() => request(callback), interval)
        }
      },
      { still, interval: PICTURE_INTERVAL },
    )
    return new SandboxPage(page)
  }

  /** Lets a still page do all that it does for one picture of the display. */
  animate(): Promise<void> {
    return this.page.evaluate(() => nextPicture(performance.now()))
  }

  /** Returns what has gone wrong since the last call. */
  takeComplaints(): string[] {
    return this.complaints.splice(0)
  }

  /** Waits until scenes and engines have loaded. */
  settle(): Promise<void> {
    return this.page.evaluate(() => sandbox.ready)
  }

  /** Goes to another address as Back and Forward do, without loading the page again. */
  async visit(search: string): Promise<void> {
    await this.page.evaluate((search) => {
      history.pushState(null, '', search)
      dispatchEvent(new PopStateEvent('popstate'))
    }, search)
    await this.settle()
  }

  async openScene(title: string): Promise<void> {
    await this.page.locator('nav').getByText(title, { exact: true }).dispatchEvent('click')
    await this.settle()
  }

  /** The row of the panel that has this label. */
  row(label: string): Locator {
    return this.page.locator('.tp-lblv', { has: this.page.getByText(label, { exact: true }) }).first()
  }

  read(label: string): Promise<string> {
    return this.row(label).locator('input').inputValue()
  }

  async toggle(label: string): Promise<void> {
    await this.row(label).locator('input').dispatchEvent('click')
    await this.settle()
  }

  async choose(label: string, choice: string): Promise<void> {
    await this.row(label).locator('select').selectOption({ label: choice }, { force: true })
    await this.settle()
  }

  async press(title: string): Promise<void> {
    await this.page.getByRole('button', { name: title, includeHidden: true }).dispatchEvent('click')
    await this.settle()
  }

  /** Runs ticks of a paused sandbox, without waiting for a picture of each. */
  tick(count: number): Promise<void> {
    return this.page.evaluate((count) => {
      for (let tick = 0; tick < count; tick++) sandbox.step()
    }, count)
  }

  /** For each half of the view, the positions of its first entities. */
  positions(): Promise<number[][][]> {
    return this.page.evaluate(() =>
      sandbox.runs.map(({ stage }) => {
        const { positionX, positionY, positionZ } = stage.physics.components.Transform
        return Array.from({ length: 256 }, (_, entity) => [positionX[entity], positionY[entity], positionZ[entity]])
      }),
    )
  }

  /** A scene's readout in each half of the view, without waiting for the panel. */
  readout(label: string): Promise<unknown[]> {
    return this.page.evaluate((label) => sandbox.runs.map(({ stage }) => stage.hooks.readouts?.[label]()), label)
  }

  message(): Promise<string | null> {
    return this.page.locator('#message').textContent()
  }

  /** Draws a picture without a tick, and returns where the camera is and which way it looks. */
  film(): Promise<{ from: number[]; toward: number[] }> {
    return this.page.evaluate(() => {
      sandbox.advance(0)
      const { camera } = sandbox.viewer
      return { from: camera.position.toArray(), toward: camera.getWorldDirection(camera.position.clone()).toArray() }
    })
  }

  /** Draws a picture, and returns its pixels for each half of the view as `0xAABBGGRR`. */
  async pictures(): Promise<number[][]> {
    // Playwright passes a string far faster than as many numbers.
    const halves = await this.page.evaluate(() => {
      sandbox.advance(0)
      const { canvas } = sandbox.viewer
      const width = canvas.width / sandbox.runs.length
      const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d', { willReadFrequently: true })
      if (!context) throw new Error('There is no 2D canvas')
      context.drawImage(canvas, 0, 0)
      return sandbox.runs.map((_, half) =>
        new Uint32Array(context.getImageData(half * width, 0, width, canvas.height).data.buffer).join(),
      )
    })
    return halves.map((pixels) => pixels.split(',').map(Number))
  }

  /** Where a point of the world is on the page, with one view. */
  project(point: number[]): Promise<[x: number, y: number]> {
    return this.page.evaluate((point) => {
      sandbox.advance(0)
      const { camera, canvas } = sandbox.viewer
      const { left, top, width, height } = canvas.getBoundingClientRect()
      const { x, y } = camera.position.clone().fromArray(point).project(camera)
      return [left + ((1 + x) * width) / 2, top + ((1 - y) * height) / 2] as [number, number]
    }, point)
  }
}
