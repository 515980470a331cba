/** How bad a line is. */
export interface LineQuality {
  /** Milliseconds, one way. Each message takes up to a fifth more, so some overtake others. */
  delay: number
  /** The percentage of messages that never arrive. */
  loss: number
}

const JITTER = 0.2

/** One direction of a connection within the page. */
export class Line<Message> {
  private underway: { message: Message; secondsLeft: number }[] = []

  /** `quality` may change at any time. `random` gives numbers from 0 to 1. */
  constructor(
    private readonly quality: LineQuality,
    private readonly random: () => number,
    private readonly deliver: (message: Message) => void,
  ) {}

  readonly send = (message: Message): void => {
    const { quality, random } = this
    if (100 * random() < quality.loss) return
    this.underway.push({ message, secondsLeft: (quality.delay / 1000) * (1 + JITTER * random()) })
  }

  advance(seconds: number): void {
    for (const item of this.underway) item.secondsLeft -= seconds
    const arrived = this.underway.filter(({ secondsLeft }) => secondsLeft <= 0)
    this.underway = this.underway.filter(({ secondsLeft }) => secondsLeft > 0)
    for (const { message } of arrived.sort((a, b) => a.secondsLeft - b.secondsLeft)) this.deliver(message)
  }
}
