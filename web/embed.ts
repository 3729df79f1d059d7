// A Vite plug-in that writes the C++ file which puts the built console into the program.

import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Plugin } from 'vite';

const contentTypes: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.txt': 'text/plain; charset=utf-8',
  '.svg': 'image/svg+xml',
};

function writeSource(folder: string): void {
  const names = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();
  const arrays: string[] = [];
  const embed = (name: string): string => {
    arrays.push(`constexpr unsigned char k${arrays.length}[] = {\n#embed "${basename(folder)}/${name}"\n};`);
    return `k${arrays.length - 1}`;
  };
  const entries = names.map((name) => {
    const type = contentTypes[extname(name)];
    if (type === undefined) throw new Error(`embed.ts knows no content type for ${name}.`);
    const bytes = readFileSync(join(folder, name));
    writeFileSync(join(folder, `${name}.gz`), gzipSync(bytes, { level: 9 }));
    const digest = createHash('sha256').update(bytes).digest('hex').slice(0, 24);
    return `{"/${name === 'index.html' ? '' : name}", "${type}", "${digest}", ${embed(name)}, ${embed(`${name}.gz`)}},`;
  });
  const lines = [
    '// Written by web/embed.ts.',
    '#include "http/console_files.h"',
    'namespace ck::http {',
    ...arrays,
    'constexpr ConsoleFile kFiles[] = {',
    ...entries,
    '};',
    'std::span<const ConsoleFile> console_files() { return kFiles; }',
    '}',
  ];
  writeFileSync(join(dirname(folder), 'console_files.cpp'), lines.join('\n') + '\n');
}

export function embed(): Plugin {
  return {
    name: 'embed',
    writeBundle({ dir }) {
      if (dir !== undefined) writeSource(dir);
    },
  };
}
