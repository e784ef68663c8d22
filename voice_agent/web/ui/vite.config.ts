import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: "../static",
    emptyOutDir: true,
    // The wheel carries these libraries, and so has to carry their licences.
    license: { fileName: "licenses.md" },
    // LiveKit's client is one large chunk, which only the playground loads.
    chunkSizeWarningLimit: 800,
    reportCompressedSize: false,
  },
});
