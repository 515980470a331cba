// Derives engine/ from the installed ammojs-typed: the wasm, a loader that is a plain ES module, and the licences.

import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const source = dirname(createRequire(import.meta.url).resolve('ammojs-typed/package.json'))
const target = join(import.meta.dirname, '../engine')
let loader = readFileSync(join(source, 'ammo/ammo.wasm.js'), 'utf8')

function find(text) {
  const at = loader.indexOf(text)
  if (at < 0 || at !== loader.lastIndexOf(text)) {
    throw new Error(`The ammo.js loader should hold this text exactly once. Is it another build?\n${text}`)
  }
  return at
}

/** Replaces everything from `first` up to, but not including, `next`. */
function replaceSpan(first, next, replacement) {
  loader = loader.slice(0, find(first)) + replacement + loader.slice(next ? find(next) : loader.length)
}

function insertAfter(text, addition) {
  const end = find(text) + text.length
  loader = loader.slice(0, end) + addition + loader.slice(end)
}

// The backend hands over a compiled module, so the code that finds files can go, and with it Node's `require`.
replaceSpan('var Ammo = (() => {', 'function(Ammo = {})', '// Altered for bitphys.\nexport default ')
replaceSpan('if(fa){var fs=require("fs")', 'b.print||console.log', '')
// The wrapper classes are nearly half of the file, and the backend calls the functions beneath them.
replaceSpan('function f(){}f.prototype=', undefined, 'return b.ready}\n')
insertAfter('xa=b.asm.SB;', 'b.table=xa;b.memory=Object.values(b.asm).find(a=>a instanceof WebAssembly.Memory);')
insertAfter('b.HEAPF64=va=new Float64Array(a)', ';b.onHeapGrown?.()')

// Of the 1,900 functions beneath them, only those that the sources name are kept.
const folder = join(import.meta.dirname, '../src')
const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.ts'))
const sources = files.map((file) => readFileSync(join(folder, file), 'utf8')).join()
const BINDING = /,\s*[\w$]+=\s*b\._emscripten_(?:bind|enum)_(\w+)=\s*function\(\)\{[^}]*\}/g
loader = loader.replaceAll(BINDING, (binding, name) => (sources.includes(name) ? binding : ''))

const TYPES = 'export default function createAmmo(options: object): Promise<unknown>\n'

const ZLIB_LICENCE = `ammo.js: Copyright (c) 2011 ammo.js contributors
Bullet: Copyright (c) 2003-2013 Erwin Coumans and contributors

ammo.wasm is unchanged. ammo.js is an altered version of its loader.

This software is provided 'as-is', without any express or implied warranty. In no event will the authors be held
liable for any damages arising from the use of this software.

Permission is granted to anyone to use this software for any purpose, including commercial applications, and to alter
it and redistribute it freely, subject to the following restrictions:

1. The origin of this software must not be misrepresented; you must not claim that you wrote the original software.
   If you use this software in a product, an acknowledgment in the product documentation would be appreciated but is
   not required.
2. Altered source versions must be plainly marked as such, and must not be misrepresented as being the original
   software.
3. This notice may not be removed or altered from any source distribution.
`

mkdirSync(target, { recursive: true })
writeFileSync(join(target, 'ammo.js'), loader)
writeFileSync(join(target, 'ammo.d.ts'), TYPES)
writeFileSync(join(target, 'LICENSE-ammo-and-bullet.txt'), ZLIB_LICENCE)
copyFileSync(join(source, 'LICENSE.md'), join(target, 'LICENSE-ammojs-typed.md'))
copyFileSync(join(source, 'ammo/ammo.wasm.wasm'), join(target, 'ammo.wasm'))
