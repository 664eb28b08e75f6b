import { createContext, type ReactNode, useCallback, useId, useRef } from "react";

/** Gives the keyboard somewhere to go on from when the control that it was on has gone. */
export const FocusSection = createContext(() => {});

export function Section({ title, children }: { title: string; children: ReactNode }) {
  const id = useId();
  const heading = useRef<HTMLHeadingElement>(null);
  const focus = useCallback(() => heading.current?.focus({ preventScroll: true }), []);
  return (
    <section aria-labelledby={id}>
      <h2 id={id} ref={heading} tabIndex={-1}>
        {title}
      </h2>
      <FocusSection value={focus}>{children}</FocusSection>
    </section>
  );
}
