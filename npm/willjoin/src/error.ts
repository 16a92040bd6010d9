/**
 * A call that could not be carried out. A fault in the checked files, such as a syntax error, is
 * not one of these: it is in the report's `errors`.
 */
export class WilljoinError extends Error {
  readonly name: string = "WilljoinError";
  /** `internal` is a fault in willjoin, or a lack of stack or memory. Later calls still work. */
  readonly code: "invalid-argument" | "load-failed" | "internal";

  constructor(code: WilljoinError["code"], message: string, cause?: unknown) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
  }
}
