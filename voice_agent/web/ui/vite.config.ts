import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // LiveKit's client is one large chunk, which only the playground loads.
  build: { outDir: "../static", emptyOutDir: true, chunkSizeWarningLimit: 800, reportCompressedSize: false },
});
