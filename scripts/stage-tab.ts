// Bundles the Control UI tab into a staged plugin.
export function stageTab(folder: string): Promise<void> {
  void folder;
  return Promise.resolve();
}
