/** The text of each file that a scene is made of, by its path below `src`. Each is fetched when it is first read. */
const FILES = import.meta.glob<string>(['./**/*.{ts,json}', '!./page/**', '!./main.ts'], {
  base: '../',
  query: '?raw',
  import: 'default',
})

const COMMENT_OR_STRING = /(\/\*.*?\*\/|\/\/[^\n]*|'(?:[^'\\\n]|\\.)*')/s

export interface Token {
  text: string
  kind: 'code' | 'comment' | 'string'
  /** The path of the file that this string names, as an import does. */
  file?: string
}

export function pathOfScene(scene: string): string {
  return `scenes/${scene}.ts`
}

function fileNamedBy(string: string, from: string): string | undefined {
  if (!/^'\.\.?\//.test(string)) return undefined
  const path = new URL(string.slice(1, -1), `file:///${from}`).pathname.slice(1).replace(/\.js$/, '.ts')
  return `./${path}` in FILES ? path : undefined
}

/** The whole text of a file, in pieces. */
export async function readSource(path: string): Promise<Token[]> {
  const source = await FILES[`./${path}`]()
  return source.split(COMMENT_OR_STRING).map((text, index) => {
    if (index % 2 === 0) return { text, kind: 'code' }
    return text.startsWith('/') ? { text, kind: 'comment' } : { text, kind: 'string', file: fileNamedBy(text, path) }
  })
}
