import { addonAs } from "./addon.js";

interface KernelsExports {
  hostFeatures(): string[];
  hostCacheSizes(): [level1: number, level2: number];
}

export const kernelsAddon: KernelsExports = addonAs<KernelsExports>();
