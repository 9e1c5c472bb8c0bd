/** The one function that leads out of the interpreter. A failure throws a string. */
interface Host {
  /** The script's name and its arguments, with NUL between them. */
  (op: "arguments"): string;
  (op: "source"): string;
  /** Our own guest code, or while booting a file of a pinned package. */
  (op: "library", name: string): string | undefined;
  (op: "eval", source: string, name: string, flags: number): any;
  /** Runs promise jobs until none is left. */
  (op: "jobs"): void;
  /** Sets the status with which the run ends. */
  (op: "status", status: number): void;
  (op: "exit", status: number): never;
  (op: "stdout" | "stderr", data: string | Uint8Array): void;
  (op: "sleep", microseconds: number): void;
  (op: "random", length: number): Uint8Array;
  (op: "encode", text: string): Uint8Array;
  (op: "decode", data: Uint8Array, encoding: string): string;
  (op: "hash", algorithm: string, data: Uint8Array): Uint8Array;
  /** Orders two strings by the rules of a language tag, which may carry options. */
  (op: "collate", a: string, b: string, tag: string): number;
  /** Uses a tool. The arguments and the value are JSON. */
  (op: "call", tool: string, args: string): string;
  (op: "read", path: string): Uint8Array;
  (op: "write", path: string, data: Uint8Array, flag: string): void;
  /** An Entry, or for scandir an array of them, as JSON. */
  (op: "stat" | "lstat" | "scandir", path: string): string;
  (op: "mkdir" | "rmdir" | "unlink", path: string): void;
  (op: "rename", path: string, to: string): void;
}

interface Entry {
  name: string;
  folder: boolean;
  link: boolean;
  size: number;
  modified: number;
}

interface CallSite {
  getFileName(): string | null;
  getFunctionName(): string | null;
  getLineNumber(): number;
  getColumnNumber(): number;
}

type Callback = (...args: any[]) => unknown;

/** boot.js passes this to each of our modules. */
declare const host: Host;

// What QuickJS has beyond the language's standard.
declare const performance: { now(): number };
declare function queueMicrotask(callback: Callback): void;

// The pinned packages are not installed beside this code.
declare module "@ungap/structured-clone/cjs/index.js";
declare module "buffer";
declare module "node-inspect-extracted/dist/inspect.js";
declare module "path-browserify";
declare module "whatwg-url";
