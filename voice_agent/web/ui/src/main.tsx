import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queries } from "./api";
import "./kit/theme.css";
import "./kit/kit.css";
import { Session } from "./shell/Session";
import { applyTheme, storedTheme } from "./shell/theme";

applyTheme(storedTheme());
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <Session />
    </QueryClientProvider>
  </StrictMode>,
);
