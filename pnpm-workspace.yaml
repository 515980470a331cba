packages:
  - packages/*
  - apps/*

linkWorkspacePackages: true

ignoredBuiltDependencies:
  - esbuild
