import { type Browser, chromium } from 'playwright-core'
import { findBrowser, hasBrowser } from './find-browser.js'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']

const FLAGS = [
  // WebGL without a graphics card.
  '--use-angle=swiftshader',
  '--enable-unsafe-swiftshader',
  // The tests need no network beyond this computer.
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
]

const CHROMIUM = { title: 'Chromium', variable: 'BITPHYS_CHROMIUM', commands: NAMES }

export const hasChromium = () => hasBrowser(CHROMIUM)

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: findBrowser(CHROMIUM), args: FLAGS })
}
