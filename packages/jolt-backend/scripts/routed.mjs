// The functions of Jolt's whose calls go through the function table, so that the step module can replace or call them. Each
// has the name of the step module's export, and is known by the start of the SHA-256 of its code. Jolt's debug builds have
// names, by which to find them in another version.

export const ROUTED = {
  default: [{ name: 'collideTriangle', parameters: 6, hash: '011bce15daaa' }],
  simd: [
    // CollideConvexVsTriangles and CollideSphereVsTriangles: the constructor of each, and its Collide.
    { name: 'beginConvex', parameters: 9, hash: 'e86e279811d5' },
    { name: 'collideTriangle', parameters: 6, hash: '2095c13238fd' },
    { name: 'beginSphere', parameters: 9, hash: 'd03de734d6ff' },
    { name: 'collideSphereTriangle', parameters: 6, hash: 'cd1ce4ca7d5b' },
    // MeshShape::sCollideConvexVsMesh and sCollideSphereVsMesh.
    { name: 'collideConvexMesh', parameters: 11, hash: 'f6fee335e3ff' },
    { name: 'collideSphereMesh', parameters: 11, hash: '4c1aeb271cb3' },
    // ContactConstraintManager: SortContacts, SolveVelocityConstraints, StoreAppliedImpulses, SolvePositionConstraints.
    { name: 'sortContacts', parameters: 3, hash: '263d49034be6' },
    { name: 'solveVelocities', parameters: 3, hash: 'c493101b793f' },
    { name: 'storeImpulses', parameters: 3, hash: '6f11b1c14593' },
    { name: 'solvePositions', parameters: 3, hash: '0695586ba4d1' },
  ],
}
