/// <reference lib="esnext.disposable" preserve="true" />
export * from "./ir/index.js";
