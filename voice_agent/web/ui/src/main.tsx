import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createBrowserRouter, RouterProvider } from "react-router";
import { queries } from "./api";
import "./kit/theme.css";
import "./kit/kit.css";
import { Crashed, Shell } from "./shell/Shell";
import { SignIn } from "./shell/SignIn";
import { applyTheme, storedTheme } from "./shell/theme";

const router = createBrowserRouter([
  { path: "/sign-in", element: <SignIn /> },
  { path: "*", element: <Shell />, errorElement: <Crashed /> },
]);

applyTheme(storedTheme());
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <RouterProvider router={router} />
    </QueryClientProvider>
  </StrictMode>,
);
