import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { findBrowser, hasBrowser } from './find-browser.js'

const FIREFOX = { title: 'Firefox', variable: 'BITPHYS_FIREFOX', commands: ['firefox-esr', 'firefox'] }

/** The tests need no network beyond this computer. */
const NO_BACKGROUND_NETWORKING = {
  'app.normandy.enabled': false,
  'app.update.disabledForTesting': true,
  'browser.aboutwelcome.enabled': false,
  'browser.newtab.preload': false,
  'browser.newtabpage.enabled': false,
  'browser.region.network.url': '',
  'browser.region.update.enabled': false,
  'browser.safebrowsing.blockedURIs.enabled': false,
  'browser.safebrowsing.downloads.enabled': false,
  'browser.safebrowsing.malware.enabled': false,
  'browser.safebrowsing.phishing.enabled': false,
  'browser.safebrowsing.update.enabled': false,
  'browser.search.update': false,
  'browser.startup.homepage_override.mstone': 'ignore',
  'browser.topsites.contile.enabled': false,
  'datareporting.healthreport.uploadEnabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'datareporting.usage.uploadEnabled': false,
  'dom.push.connection.enabled': false,
  'extensions.getAddons.cache.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  'extensions.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.dns.disablePrefetch': true,
  'network.trr.mode': 5,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
}

export const hasFirefox = () => hasBrowser(FIREFOX)

/**
 * Shows a page in a headless Firefox until the test ends, and rejects if Firefox ends first. Playwright drives only its own
 * build, so the page must report to its server by itself.
 */
export async function showInFirefox(url: string): Promise<never> {
  const { hostname, port } = new URL(url)
  const preferences = {
    ...NO_BACKGROUND_NETWORKING,
    // Whatever a later version still asks for goes to the page's server, which passes nothing on.
    'network.proxy.type': 1,
    'network.proxy.http': hostname,
    'network.proxy.http_port': Number(port),
    'network.proxy.ssl': hostname,
    'network.proxy.ssl_port': Number(port),
    'network.proxy.failover_direct': false,
    'network.proxy.allow_bypass': false,
  }
  const profile = await mkdtemp(join(tmpdir(), 'bitphys-firefox-'))
  const lines = Object.entries(preferences).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`)
  await writeFile(join(profile, 'user.js'), lines)

  // A release build takes the setting of its settings server only with this variable.
  const env = { ...process.env, HOME: profile, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1', MOZ_CRASHREPORTER_DISABLE: '1' }
  const firefox = spawn(findBrowser(FIREFOX), ['--headless', '--no-remote', '--profile', profile, url], { env })
  let output = ''
  for (const stream of [firefox.stdout, firefox.stderr]) stream.on('data', (text) => (output += text))
  const ended = once(firefox, 'close')
  onTestFinished(async () => {
    firefox.kill()
    await ended.finally(() => rm(profile, { recursive: true, force: true, maxRetries: 5 }))
  })
  throw new Error(`Firefox ended with ${await ended}:\n${output}`)
}
