import type { EventHandlers, ThreeElements } from '@react-three/fiber'
import type { ReactNode } from 'react'

const NAMES = ['name', 'userData', 'visible', 'renderOrder', 'dispose'] as const
const POINTER_EVENT = /^on(Pointer|Click|DoubleClick|ContextMenu|Wheel|LostPointerCapture)/

/** The props that go to an element's three.js group. */
export interface GroupProps extends EventHandlers, Pick<ThreeElements['group'], (typeof NAMES)[number]> {
  children?: ReactNode
}

export const isGroupProp = (key: string): boolean => NAMES.some((name) => name === key) || POINTER_EVENT.test(key)
