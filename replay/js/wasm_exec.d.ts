// `make js` writes wasm_exec.js. It is Go's own, wrapped in a function that stands in for the globals that it uses.

interface Go {
  importObject: WebAssembly.Imports;
  exit(code: number): void;
  run(instance: WebAssembly.Instance): Promise<void>;
}

export default function goClass<Timer>(
  globals: object,
  setTimeout: (wake: () => void, delay: number) => Timer | undefined,
  clearTimeout: (timer: Timer) => void,
): new () => Go;
