#!/usr/bin/env node
// A package manager links a command only if its file exists, which in a workspace is before the build.
import '../dist/command/main.js'
