declare function require(name: string): {
  setGlobalDispatcher(dispatcher: object): void;
  EnvHttpProxyAgent: new (options: { headersTimeout: number }) => object;
};
