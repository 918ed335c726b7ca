export { createScratchHome, type ScratchHome } from './home.ts';
export { type ScriptedModel, startModel } from './model.ts';
export { programs, versions } from './programs.ts';
export * from './script.ts';
