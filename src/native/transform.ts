import { addonAs } from "./addon.js";

/** A pass with the text of its options and its string options, or an anchor with its steps. */
export type NativeStep = readonly [
  name: string,
  options: string,
  strings: readonly (readonly [flag: string, ...values: string[]])[],
  steps: readonly NativeStep[] | undefined,
];

/** An op of any forest. */
export type ForeignOperation = readonly [forest: number, slot: number];

/** Nothing after a success. Otherwise the name of the pass that failed, which may be empty. */
export type Culprit = string | undefined;

/** native/callback.cpp and native/transform. */
interface TransformExports {
  serveCallback(context: number): void;
  cancelBackground(context: number, wait: boolean): void;

  requireTransformable(forest: number, root: number): void;
  releaseContents(forest: number, root: number, keepsHandles: boolean): boolean;
  whilePinned(forest: number, root: number, work: () => void): void;
  takeContents(forest: number, root: number, source: ForeignOperation): void;
  countOperations(forest: number, root: number): number;
  anchorTraits(context: number, name: number): [isIsolated: boolean, isFunction: boolean];
  isBusy(context: number): boolean;

  passTitle(context: number, step: NativeStep): string;
  runPipeline(
    forest: number,
    root: number,
    steps: readonly NativeStep[],
    verifyEach: boolean,
  ): Culprit;
  startPipeline(
    forest: number,
    root: number,
    steps: readonly NativeStep[],
    verifyEach: boolean,
    onEvent: (isOver: boolean) => void,
  ): void;
  finishPipeline(context: number): Culprit;
}

export const native: TransformExports = addonAs<TransformExports>();
