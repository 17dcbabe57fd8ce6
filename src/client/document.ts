import type { TypedDocumentNode } from "@graphql-typed-document-node/core";
// The package's main file loads a hundred more modules, which a command would pay for at each start.
import { print } from "graphql/language/printer.js";

/** A GraphQL operation: a document that carries its types, or plain text. */
export type Document<Result, Variables> = TypedDocumentNode<Result, Variables> | string;

const printed = new WeakMap<object, string>();

export function sourceOf<Result, Variables>(document: Document<Result, Variables>): string {
  if (typeof document === "string") return document;
  const source = printed.get(document) ?? print(document);
  printed.set(document, source);
  return source;
}
