/** Keeps the world equal to one mounted element. Its constructor does not throw. */
export interface Controller<Props> {
  /** After each render of the element. */
  update(props: Props): void
  /** Before each frame, for what can change without one. */
  watch(): void
  dispose(): void
}
