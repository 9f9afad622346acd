export { type GraphOptions, toDot, toSvg } from "./draw.js";
