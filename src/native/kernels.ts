import { addonAs } from "./addon.js";

interface KernelsAddon {
  hostFeatures(): string[];
  hostCacheSizes(): [level1: number, level2: number];
}

export const kernelsAddon: KernelsAddon = addonAs<KernelsAddon>();
