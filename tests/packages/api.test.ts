import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { listDocs, PACKAGES, ROOT } from './workspace.js'

interface Export {
  name: string
  isType: boolean
  hasComment: boolean
}

/** What a source file exports, followed through `export … from`. */
function readExports(file: string): Export[] {
  const text = `\n${readFileSync(file, 'utf8')}`
  const lineBefore = (index: number) => text.slice(0, index).trimEnd().split('\n').at(-1)
  const isCommented = (index: number) => text[index - 2] !== '\n' && lineBefore(index).endsWith('*/')
  const declarations = [
    ...text.matchAll(/^export (?:async |abstract )?(const|function\*?|class|interface|type) (\w+)/gm),
  ]
  // An overloaded function is declared several times in a row.
  const own = declarations
    .filter((match, at) => match[2] !== declarations[at - 1]?.[2])
    .map((match) => ({
      name: match[2],
      isType: ['interface', 'type'].includes(match[1]),
      hasComment: isCommented(match.index),
    }))
  const passedOn = [...text.matchAll(/^export (type )?(?:\*(?: as (\w+))?|\{([^}]*)\}) from '(.+)\.js'/gm)].flatMap(
    (match) => {
      const [, typesOnly, namespace, list, path] = match
      const all = readExports(['ts', 'tsx'].map((ending) => join(dirname(file), `${path}.${ending}`)).find(existsSync))
      if (namespace) return all.map((entry) => ({ ...entry, name: `${namespace}.${entry.name}` }))
      if (list === undefined) return all.filter((entry) => entry.isType || !typesOnly)
      return [...list.matchAll(/(type )?(\w+)(?: as (\w+))?/g)].map(([, isType, name, alias]) => ({
        name: alias ?? name,
        isType: Boolean(typesOnly || isType),
        hasComment: all.some((entry) => entry.name === name && entry.hasComment),
      }))
    },
  )
  return [...own, ...passedOn]
}

const entries = PACKAGES.flatMap((folder) => {
  const { name, exports } = JSON.parse(readFileSync(join(ROOT, 'packages', folder, 'package.json'), 'utf8'))
  return Object.entries(exports)
    .filter(([, target]) => target['bitphys-source'])
    .map(([path, target]) => ({
      specifier: name + path.slice(1),
      file: join(ROOT, 'packages', folder, target['bitphys-source']),
    }))
})

test('the public API is the one listed. Change the list with vitest -u, and say in the changelog what goes', async () => {
  const sections = entries.map(({ specifier, file }) => {
    const names = readExports(file).map(({ name, isType }) => `  ${isType ? 'type ' : ''}${name}\n`)
    return `${specifier}\n${names.sort().join('')}`
  })
  await expect(sections.join('\n')).toMatchFileSnapshot('api.txt')
})

test.each(entries)(
  '$specifier has at run time the values that are listed, each with a doc comment',
  async ({ specifier, file }) => {
    const listed = readExports(file)
    const values = new Set(listed.filter((entry) => !entry.isType).map((entry) => entry.name.split('.')[0]))
    expect(new Set(Object.keys(await import(specifier)))).toEqual(values)
    expect(listed.filter((entry) => !entry.hasComment).map((entry) => entry.name)).toEqual([])
  },
)

/** The code of each page of the manual: its samples, and what it has in backticks. */
const pages = listDocs().map((doc) => (readFileSync(join(ROOT, doc), 'utf8').match(/```.*?```|`[^`]+`/gs) ?? []).join())

test.each(entries)('every value of $specifier appears in a page of the manual', ({ specifier, file }) => {
  // A second entry has names such as `length`, which count only in a page that is about that entry.
  const isSecondEntry = specifier.split('/').length > 2
  const code = pages.filter((page) => !isSecondEntry || page.includes(specifier)).join()
  const isShown = (name: string) => new RegExp(`(?<![\\w.])${name.replace('.', '\\.')}\\b`).test(code)
  const values = readExports(file).filter((entry) => !entry.isType)
  expect(values.map((entry) => entry.name).filter((name) => !isShown(name))).toEqual([])
})
