import type { ComponentChildren, JSX } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";

export function Alert({ children }: { readonly children: ComponentChildren }): JSX.Element {
  return (
    <p class="alert card" role="alert">
      {children}
    </p>
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows a message in place of children that cannot be drawn, until `subject` changes. */
export function Guard({
  subject,
  children,
}: {
  readonly subject: unknown;
  readonly children: ComponentChildren;
}): ComponentChildren {
  const [error, reset] = useErrorBoundary();
  useEffect(() => reset, [subject]);
  return error ? <Alert>This run cannot be drawn: {messageOf(error)}</Alert> : children;
}
