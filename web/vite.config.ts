import { defineConfig } from 'vite';
import { embed } from './embed.ts';

const server = process.env.CUBEKILN_SERVER ?? 'http://127.0.0.1:2383';

export default defineConfig({
  // Relative, so that a proxy may serve the console under any path.
  base: './',
  plugins: [embed()],
  build: {
    outDir: '../build/web/files',
    emptyOutDir: true,
    // The server's Content-Security-Policy allows nothing inline.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: 'licenses.txt' },
    reportCompressedSize: false,
  },
  server: { proxy: { '/api': { target: server }, '/xmla': { target: server } } },
});
