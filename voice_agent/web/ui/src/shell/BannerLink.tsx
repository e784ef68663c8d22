import type { ReactNode } from "react";
import { useConsole } from "./context";

/** A banner is outside the router, which is replaced when another agent is chosen. */
export function BannerLink({ to, children }: { to: string; children: ReactNode }) {
  const { go } = useConsole();
  return (
    <a
      href={to}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        go(to);
      }}
    >
      {children}
    </a>
  );
}
