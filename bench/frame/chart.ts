import type { Run } from './race.js'
import { fastestPeer, ratioOf } from './report.js'

/** Pixels. `unit` is the length of a bar that is as slow as the peer. */
const LAYOUT = { width: 640, top: 44, label: 110, unit: 220, row: 21 }

/** An SVG bar for each scene: our frame on Jolt over the fastest peer's. */
export function drawChart(scenes: ReadonlyMap<string, readonly Run[]>): string {
  const { width, top, label, unit, row } = LAYOUT
  const bars = [...scenes]
    .map(([scene, runs]) => ({ scene, peer: fastestPeer(runs), ratio: ratioOf(runs, 'Jolt', fastestPeer(runs)) }))
    .sort((a, b) => a.ratio - b.ratio)
    .map(({ scene, peer, ratio }, index) => {
      const y = top + index * row
      const length = Math.round(unit * ratio)
      return `<text x="${label - 6}" y="${y + 12}" text-anchor="end">${scene}</text>
<rect x="${label}" y="${y}" width="${length}" height="15" fill="${ratio <= 1 ? '#e8772e' : '#9aa3b2'}"/>
<text x="${label + Math.max(length, unit) + 6}" y="${y + 12}">${ratio.toFixed(2)} × ${peer}</text>`
    })
  const bottom = top + bars.length * row
  const title = 'Time for a frame, over the fastest of Rapier, Havok and PhysX. Shorter is better.'
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${bottom + 12}" font-family="sans-serif" font-size="12">
<title>${title}</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="${label}" y="24" font-weight="bold">${title}</text>
${bars.join('\n')}
<path d="M${label + unit} ${top - 6}V${bottom}" stroke="#333"/>
</svg>
`
}
