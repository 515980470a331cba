// The stand-ins: code in wasm/ that replaces a slow part of Jolt. Each is optional, and Jolt's own code runs without it.
// To leave one out, remove its entry.

/**
 * - `functions`: for each build that has the stand-in, the functions of Jolt's that it replaces or calls. Each is found
 *   by the start of the SHA-256 of its code. The step module replaces one by exporting its name, and calls it by importing
 *   that name with `jolt` in front. The list is empty for virtual methods, which src/stand-ins.ts finds by their slots,
 *   and for entries of the table of collision functions.
 * - `needs`: an earlier stand-in that it calls.
 */
export const STAND_INS = [
  { name: 'broad phase', functions: { simd: [], default: [] } },
  { name: 'shape bounds', functions: { simd: [], default: [] } },
  { name: 'mesh packing', functions: { simd: [], default: [] } },
  { name: 'convex tests', functions: { simd: [], default: [] } },
  {
    name: 'triangle tests',
    // CollideConvexVsTriangles::Collide. It also takes the slot of PhysicsSystem's SimCollideBodyVsBody.
    functions: {
      simd: [{ name: 'collideTriangle', parameters: 6, hash: '2095c13238fd' }],
      default: [{ name: 'collideTriangle', parameters: 6, hash: '011bce15daaa' }],
    },
  },
  {
    name: 'convex mesh search',
    needs: 'triangle tests',
    functions: {
      // The constructor of CollideConvexVsTriangles, and MeshShape::sCollideConvexVsMesh.
      simd: [
        { name: 'beginConvex', parameters: 9, hash: 'e86e279811d5' },
        { name: 'collideConvexMesh', parameters: 11, hash: 'f6fee335e3ff' },
      ],
    },
  },
  {
    name: 'sphere mesh search',
    functions: {
      // The constructor of CollideSphereVsTriangles, its Collide, and MeshShape::sCollideSphereVsMesh.
      simd: [
        { name: 'beginSphere', parameters: 9, hash: 'd03de734d6ff' },
        { name: 'collideSphereTriangle', parameters: 6, hash: 'cd1ce4ca7d5b' },
        { name: 'collideSphereMesh', parameters: 11, hash: '4c1aeb271cb3' },
      ],
    },
  },
  {
    name: 'contact solver',
    functions: {
      simd: [
        // PhysicsSystem::ProcessBodyPair, and ContactConstraintManager::AddContactConstraint.
        { name: 'processPair', parameters: 3, hash: '9684b1468e9f' },
        { name: 'addContact', parameters: 7, hash: 'caed50c3e036' },
        // BodyManager::ActivateBodies, and IslandBuilder::LinkBodies.
        { name: 'activateBodies', parameters: 3, hash: '4bc64c3b3d1e' },
        { name: 'linkBodies', parameters: 3, hash: '917b793e2c1e' },
        // The two jobs with PhysicsSystem::JobSolveVelocityConstraints and JobSolvePositionConstraints inlined.
        { name: 'solveVelocities', parameters: 1, hash: '65ab3d475f21' },
        { name: 'solvePositions', parameters: 1, hash: '576ff0524974' },
        // BodyManager::DeactivateBodies, and the QuickSort of IslandBuilder::SortIslands.
        { name: 'deactivateBodies', parameters: 3, hash: 'b35f65ced261' },
        { name: 'sortIslands', parameters: 3, hash: 'cb1d704ed5d0' },
        // The job with PhysicsSystem::JobBodySetIslandIndex inlined, and JobHandle::sRemoveDependencies.
        { name: 'tagBodies', parameters: 1, hash: '43ee1e605001' },
        { name: 'releaseJobs', parameters: 2, hash: '187a2c0b627c' },
        // sched_yield, which jobs call while they wait.
        { name: 'yield', parameters: 0, hash: '2492f713cdce' },
      ],
    },
  },
]
