import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  build: {
    outDir: "../../dist/playground",
    emptyOutDir: true,
    target: "es2023",
    // Lowering `light-dark()` would tie the colours to the system's scheme, and break the switch.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    // One script: the page may fetch nothing once it has started.
    chunkSizeWarningLimit: 1000,
    modulePreload: false,
    license: { fileName: "licenses.md" },
  },
  preview: { host: "127.0.0.1" },
});
