import { setFlagsFromString } from 'node:v8'

// From Node 24 on, `**` calls the platform's `pow`, whose last bit differs from that of V8's own. A sphere's volume is
// computed with it, so the hashes would depend on the version of Node and on the operating system.
if (Number.parseInt(process.versions.v8, 10) >= 13) setFlagsFromString('--no-use-std-math-pow')
