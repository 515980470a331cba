import { GAP, HEIGHT, type Outline, STRIDE } from './outline.js'

/** Metres. How far a line or a point may lie beside what it rests on, since a normal is never exact. */
const SLACK = 5e-4
/** The sine below which two lines lie along each other, and how far apart they may then be, in metres. */
const PARALLEL = 0.02
const LINE_SLACK = 5e-3

const limit = new Float64Array(4)
/** The height of what is clipped against: per x, per y, and at zero. */
const slope = new Float64Array(3)

function clipBy(subject: Outline, x: number, y: number, most: number): void {
  limit[0] = x
  limit[1] = y
  limit[3] = most
  subject.clip(limit)
}

function clipByPolygon(subject: Outline, { values, end }: Outline): boolean {
  // Newell's normal, whose last component is twice the signed area.
  let x = 0
  let y = 0
  let area = 0
  for (let at = 0; at < end; at += STRIDE) {
    const next = at + STRIDE < end ? at + STRIDE : 0
    const heights = values[at + HEIGHT] + values[next + HEIGHT] - 2 * values[HEIGHT]
    x += (values[at + 1] - values[next + 1]) * heights
    y += (values[next] - values[at]) * heights
    area += (values[at] - values[next]) * (values[at + 1] + values[next + 1] - 2 * values[1])
  }
  if (area === 0) return false
  slope[0] = -x / area
  slope[1] = -y / area

  const slack = subject.count < 3 ? SLACK : 0
  const winding = Math.sign(area)
  for (let at = 0; at < end && subject.end > 0; at += STRIDE) {
    const next = at + STRIDE < end ? at + STRIDE : 0
    const outX = winding * (values[next + 1] - values[at + 1])
    const outY = winding * (values[at] - values[next])
    clipBy(
      subject,
      outX,
      outY,
      outX * values[at] + outY * values[at + 1] + slack * Math.sqrt(outX * outX + outY * outY),
    )
  }
  return true
}

function clipByLine(subject: Outline, { values }: Outline): boolean {
  const span = Math.sqrt((values[STRIDE] - values[0]) ** 2 + (values[STRIDE + 1] - values[1]) ** 2)
  const x = (values[STRIDE] - values[0]) / span
  const y = (values[STRIDE + 1] - values[1]) / span
  const otherX = subject.values[STRIDE] - subject.values[0]
  const otherY = subject.values[STRIDE + 1] - subject.values[1]
  if (!(Math.abs(x * otherY - y * otherX) <= PARALLEL * Math.abs(x * otherX + y * otherY))) return false
  const rise = (values[STRIDE + HEIGHT] - values[HEIGHT]) / span
  slope[0] = x * rise
  slope[1] = y * rise

  const along = x * values[0] + y * values[1]
  const beside = y * values[0] - x * values[1]
  clipBy(subject, -x, -y, -along)
  clipBy(subject, x, y, along + span)
  clipBy(subject, y, -x, beside + LINE_SLACK)
  clipBy(subject, -y, x, LINE_SLACK - beside)
  return true
}

/**
 * Makes `out` the region where two features lie over each other, with the height of the lower and the gap up to the
 * upper. It is empty where there is no face and no pair of parallel lines, since those meet in a single point.
 */
export function clipFeatures(upper: Outline, lower: Outline, out: Outline): void {
  const isUpperClipped = lower.count >= Math.min(3, upper.count)
  const subject = isUpperClipped ? upper : lower
  const against = isUpperClipped ? lower : upper
  out.load(subject.values, 0, subject.end)
  const isClipped = against.count >= 3 ? clipByPolygon(out, against) : subject.count === 2 && clipByLine(out, against)
  if (!isClipped) out.end = 0

  const { values } = out
  const base = against.values
  for (let at = 0; at < out.end; at += STRIDE) {
    const own = values[at + HEIGHT]
    const other = base[HEIGHT] + slope[0] * (values[at] - base[0]) + slope[1] * (values[at + 1] - base[1])
    values[at + HEIGHT] = isUpperClipped ? other : own
    values[at + GAP] = isUpperClipped ? own - other : other - own
  }
}
