export type { RagdollDefinition, RagdollJointDefinition, RagdollPartDefinition } from './definition.js'
export { installRagdolls, type Ragdolls } from './install.js'
export {
  activateRagdoll,
  getRagdollBlend,
  getRagdollParts,
  getRagdollState,
  getRagdollTargets,
  isRagdollFaceUp,
  type PowerOptions,
  poseRagdoll,
  powerRagdoll,
  type RagdollBlow,
  type RagdollPartInfo,
  type RecoveryOptions,
  recoverRagdoll,
} from './operations.js'
export type {
  RagdollChange,
  RagdollComponent,
  RagdollFilter,
  RagdollPartComponent,
  RagdollPartSettings,
  RagdollSettings,
  RagdollState,
} from './ragdoll.js'
