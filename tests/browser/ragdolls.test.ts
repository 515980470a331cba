import { createDummy } from '@bitphys/sandbox/figures/dummy'
import type { Sandbox } from '@bitphys/sandbox/page/sandbox'
import type { Browser } from 'playwright-core'
import { BoxGeometry, Mesh, type Object3D } from 'three'
import { GLTFExporter } from 'three/addons/exporters/GLTFExporter.js'
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest'
import { hasChromium, launchChromium } from './chromium.js'
import { SandboxPage } from './sandbox-page.js'
import { type Site, serveSources } from './servers.js'

declare const sandbox: Sandbox

/** As much of `FileReader`, which Node lacks, as three.js's exporter uses. */
class BlobReader {
  result?: ArrayBuffer
  onloadend?: () => void

  async readAsArrayBuffer(blob: Blob) {
    this.result = await blob.arrayBuffer()
    this.onloadend?.()
  }
}

async function exportGlb(model: Object3D): Promise<Buffer> {
  vi.stubGlobal('FileReader', BlobReader)
  const data = await new GLTFExporter().parseAsync(model, { binary: true })
  vi.unstubAllGlobals()
  return Buffer.from(data as ArrayBuffer)
}

describe.runIf(hasChromium())('a dropped character', () => {
  let browser: Browser
  let site: Site
  let tab: SandboxPage

  beforeAll(async () => {
    browser = await launchChromium()
    site = await serveSources()
    tab = await SandboxPage.open(browser, `${site.url}?scene=own-character&split&paused`)
  })
  afterAll(async () => {
    await browser?.close()
    await site?.close()
  })
  afterEach(() => expect(tab.takeComplaints()).toEqual([]))

  async function drop(name: string, data: Buffer): Promise<string> {
    await tab.page.evaluate(
      ([name, base64]) => {
        const dataTransfer = new DataTransfer()
        dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name))
        dispatchEvent(new DragEvent('drop', { dataTransfer }))
      },
      [name, data.toString('base64')],
    )
    await tab.settle()
    return (await tab.page.locator('#message').textContent()) ?? ''
  }

  const readout = (label: string) =>
    tab.page.evaluate((label) => sandbox.runs.map(({ stage }) => stage.hooks.readouts?.[label]()), label)

  it('becomes a ragdoll on both backends', async () => {
    expect(await drop('hero.glb', await exportGlb(createDummy()))).toBe('')
    expect(await readout('character')).toEqual(['hero.glb', 'hero.glb'])
    await tab.tick(2)
    await tab.page.keyboard.press('r')
    await tab.tick(30)
    expect(await readout('limp')).toEqual([1, 1])
  })

  it('is refused with a message, as text, and the last one stays', async () => {
    const whole = await exportGlb(createDummy())
    const garbled = Buffer.from(whole).fill('?', 20, 40)
    const crate = await exportGlb(new Mesh(new BoxGeometry()))
    expect(await drop('<b>notes</b>.txt', Buffer.from('Not a model at all'))).toMatch(
      /<b>notes<\/b>.txt: it is not a .glb/,
    )
    expect(await drop('half.glb', whole.subarray(0, 5000))).toMatch(/half.glb: it is cut off after 5000 of/)
    expect(await drop('garbled.glb', garbled)).toMatch(/garbled.glb: its glTF cannot be read/)
    expect(await drop('crate.glb', crate)).toMatch(/crate.glb: .*no bone for hips.*The model has no skeleton/)
    expect(await readout('character')).toEqual(['hero.glb', 'hero.glb'])
  })
})
