import { addonAs } from "./addon.js";

/** An object file, linked and in memory. It is unloaded when collected. */
export type LoadedCode = { readonly loadedCode: unique symbol };

/** Serves the import of this number, whose frame is at an address. Gives 0 if the call must be abandoned. */
export type ImportHandler = (number: number, frame: number) => number;

/** Gives the address of memory for a result, or 0 to leave it to `malloc`. */
export type ResultHandler = (position: number, size: number) => number;

/** An object of an archive. Parameters and results are the codes of WebAssembly's value types. */
export type ArchiveMember = [
  definitions: [name: string, parameters: number[], results: number[]][],
  needs: string[],
  importsFromSystem: boolean,
];

export interface JitExports {
  hostMachine(): [triple: string, cpu: string, features: string];
  describeTriple(text: string): [triple: string, architecture: string, pointerBytes: number];
  processorNames(triple: string): string[];
  isProcessor(triple: string, cpu: string): boolean;
  machineFeatures(triple: string, cpu: string, features: string): string[];
  cacheSizes(): [level1: number, level2: number];
  emitObject(
    forest: number,
    root: number,
    level: number,
    triple: string,
    cpu: string,
    features: string,
    isForJit: boolean,
    keepsDebugInfo: boolean,
  ): Uint8Array | undefined;

  wasmArchiveMembers(archive: Uint8Array): ArchiveMember[];

  mlirLibraryPath(): string;
  openLibrary(path: string): number;
  findLibrarySymbol(library: number, name: string): number;
  makeStdoutSynchronous(): void;
  undefinedSymbols(object: Uint8Array): string[];
  loadCode(
    object: Uint8Array,
    names: readonly string[],
    addresses: readonly number[],
    isObservable: boolean,
  ): LoadedCode;
  findCodeSymbol(code: LoadedCode, name: string): number;
  unloadCode(code: LoadedCode): void;

  runtimeHooks(): [name: string, address: number][];
  runEntry(entry: number, frame: number, onImport: ImportHandler, onResult: ResultHandler): void;
  runPlainEntry(this: void): void;
  runEntryOnThread(
    code: LoadedCode,
    entry: number,
    frame: number,
    onImport: ImportHandler,
  ): Promise<string | undefined>;
  releaseHeap(heap: number, only: readonly number[] | undefined): void;

  addressOf(array: ArrayBufferView): number;
  readMemory(address: number, target: ArrayBufferView, size: number): void;
  writeMemory(this: void, address: number, source: ArrayBufferView): void;
  copyToHeap(this: void, source: ArrayBufferView): number;
  /** The NUL-terminated UTF-8 text at an address. */
  readString(this: void, address: number): string;
  borrowMemory(address: number, size: number): ArrayBuffer;
  detachBuffer(buffer: ArrayBuffer): void;
}

export const jitAddon: JitExports = addonAs<JitExports>();
