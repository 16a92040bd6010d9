import { signal } from "@preact/signals";

interface Notice {
  readonly text: string;
  readonly isProblem?: boolean;
  readonly details?: readonly string[];
}

export const notice = signal<Notice | null>(null);

export function complain(problem: unknown): void {
  const text = problem instanceof Error ? problem.message : String(problem);
  notice.value = { text, isProblem: true };
}
