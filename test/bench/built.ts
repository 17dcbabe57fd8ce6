// Makes a contender's process run the built product, as users do. tsx's own output names every closure as it is made,
// which slows the code down.
import { type ResolveHook, register } from "node:module";
import { isMainThread } from "node:worker_threads";

const ROOT = new URL("../../", import.meta.url).href;

export const resolve: ResolveHook = async (specifier, context, nextResolve) => {
  const { url, ...rest } = await nextResolve(specifier, context);
  const isProduct = url.startsWith(`${ROOT}src/`);
  return { ...rest, url: isProduct ? `${ROOT}dist/${url.slice(ROOT.length).replace(/\.ts$/, ".js")}` : url };
};

if (isMainThread) register(import.meta.url);
