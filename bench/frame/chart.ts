import type { Result } from './race.js'

const SHOWN = /^(bitphys Jolt|bitphys Jolt, 2 threads|bitphys ammo|usual .*|Rapier SIMD)$/
/** Pixels. */
const PANEL = { width: 400, height: 170, label: 150, bar: 195, row: 21 }

type Bar = Pick<Result, 'name' | 'median'>

function drawPanel(scene: string, bars: readonly Bar[], index: number): string {
  const longest = Math.max(...bars.map((bar) => bar.median))
  const rows = bars
    .toSorted((a, b) => a.median - b.median)
    .map(({ name, median }, row) => {
      const y = 34 + row * PANEL.row
      const width = Math.round((PANEL.bar * median) / longest)
      const fill = name.startsWith('bitphys') ? '#e8772e' : '#9aa3b2'
      return `<text x="${PANEL.label - 6}" y="${y + 12}" text-anchor="end">${name}</text>
<rect x="${PANEL.label}" y="${y}" width="${width}" height="15" fill="${fill}"/>
<text x="${PANEL.label + width + 5}" y="${y + 12}">${median.toFixed(median < 1 ? 2 : 1)}</text>`
    })
  return `<g transform="translate(${(index % 2) * PANEL.width} ${(index >> 1) * PANEL.height})">
<text x="${PANEL.label}" y="24" font-weight="bold">${scene}, ms a frame</text>
${rows.join('\n')}
</g>`
}

/** The median frames as an SVG bar chart, with a panel for each scene. */
export function drawChart(scenes: Record<string, readonly Bar[]>): string {
  const panels = Object.entries(scenes).map(([scene, bars], index) => {
    const shown = bars.filter((bar) => SHOWN.test(bar.name))
    return drawPanel(scene, shown, index)
  })
  const size = `${2 * PANEL.width} ${Math.ceil(panels.length / 2) * PANEL.height}`
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${size}" font-family="sans-serif" font-size="12">
<title>Milliseconds a frame in each scene</title>
<rect width="100%" height="100%" fill="#fff"/>
${panels.join('\n')}
</svg>
`
}
