// Before version 24, Node's fetch ignores the proxy's variables. This has it use
// them, through Debian's undici, at no cost to a program that never fetches.
"use strict";

const UNDICI = "/usr/share/nodejs/undici";
const direct = globalThis.fetch;
let prepared = false;

if (direct) {
  globalThis.fetch = (resource, options) => {
    if (!prepared) {
      prepared = true;
      try {
        const undici = require(UNDICI);
        // The owner may take any time to answer.
        undici.setGlobalDispatcher(new undici.EnvHttpProxyAgent({ headersTimeout: 0 }));
      } catch {
        // This is another image.
      }
    }
    return direct(resource, options);
  };
}
