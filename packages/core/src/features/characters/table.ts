import type { FeatureState, Mover, Physics, Value } from '../../api/index.js'
import type { CharacterValues, Crush } from './character.js'
import { CharacterRows } from './rows.js'
import { CharacterState } from './state.js'

/** The part of a character that no tick changes. */
export interface CharacterRecord {
  readonly row: number
  readonly values: CharacterValues
  /** Each `Character` that is added gets a new one, so it tells apart the owners of an entity id. */
  readonly mover: Mover
  /** Ends its `takeImpulses`. */
  readonly stopImpulses: () => void
}

/** The state of all characters: a record and a row of numbers for each. */
export class CharacterTable {
  /** Use these directly only while no edit is in progress. */
  readonly rows: CharacterRows
  private readonly records: Map<number, CharacterRecord>
  /** The keys of `records` in rising order, or `undefined` after they have changed. */
  private readonly sorted: Value<readonly number[] | undefined>
  /** Working copies, of which the edits in progress use the first `depth`. */
  private readonly copies: CharacterState[] = []
  private depth = 0

  constructor(
    state: FeatureState,
    private readonly slotOf: Physics['slotOf'],
  ) {
    this.records = state.map()
    this.rows = new CharacterRows(state)
    this.sorted = state.value<readonly number[] | undefined>(undefined)
  }

  /** In rising order, which is the order in which they move. Adding or removing one leaves this list as it is. */
  get entities(): readonly number[] {
    this.sorted.value ??= [...this.records.keys()].sort((a, b) => this.slotOf(a) - this.slotOf(b))
    return this.sorted.value
  }

  find(entity: number): CharacterRecord | undefined {
    return this.records.get(entity)
  }

  /** Adds a character with the defaults. */
  add(mover: Mover, stopImpulses: () => void): void {
    const character = new CharacterState(mover)
    this.records.set(mover.entity, { row: this.rows.add(character), values: character.values, mover, stopImpulses })
    this.sorted.value = undefined
  }

  /** Returns the record that it had. */
  remove(entity: number): CharacterRecord | undefined {
    const record = this.records.get(entity)
    if (record) this.rows.remove(record.row)
    this.records.delete(entity)
    this.sorted.value = undefined
    return record
  }

  findCrush(entity: number): Crush | undefined {
    const record = this.records.get(entity)
    return record && this.rows.findCrush(record.row, entity)
  }

  /**
   * Loads a character into a working copy, calls `change` on it, and stores it again. It does nothing for an entity that
   * is no character. The game's observers may run inside `change`, and edit or remove any character, also this one.
   */
  edit<Result>(entity: number, change: (character: CharacterState) => Result): Result | undefined {
    const { records, copies } = this
    const record = records.get(entity)
    if (!record) return undefined
    const { mover, row } = record
    // An edit inside another of the same character shares its copy, so that neither undoes the other.
    for (let i = 0; i < this.depth; i++) if (copies[i].mover === mover) return change(copies[i])
    if (this.depth === copies.length) copies.push(new CharacterState(mover))
    const character = copies[this.depth++]
    character.mover = mover
    character.values = record.values
    this.rows.load(row, character)
    try {
      return change(character)
    } finally {
      this.depth--
      // If it has been removed meanwhile, its row may be another's by now.
      if (records.get(entity) === record) {
        this.rows.store(row, character)
        if (character.values !== record.values) records.set(entity, { ...record, values: character.values })
      }
    }
  }
}
