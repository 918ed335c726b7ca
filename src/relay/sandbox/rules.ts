/** What one sandboxed process may do. Whatever is not hidden is readable, and nothing else is writable. */
export interface SandboxRules {
  readonly hiddenPaths: readonly string[];
  /** Exceptions to `hiddenPaths`. The more specific of two paths wins. */
  readonly readablePaths: readonly string[];
  readonly writablePaths: readonly string[];
  /** Exceptions to `writablePaths`. Each must exist, and its ancestors cannot be renamed. */
  readonly protectedPaths: readonly string[];
  /** `HOST` or `HOST:PORT`, with an optional leading `*.`. `all` keeps the machine's own network. */
  readonly hosts: readonly string[] | 'all';
}

/** Whether `path` is `directory` or lies beneath it. Both must be normalized. Symlinks are not resolved. */
export function isWithin(path: string, directory: string): boolean {
  return path === directory || path.startsWith(directory.endsWith('/') ? directory : `${directory}/`);
}

export function isWithinAny(path: string, directories: readonly string[]): boolean {
  return directories.some((directory) => isWithin(path, directory));
}
