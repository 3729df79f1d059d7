// Copies the program and its libraries out of the conda environment, with their licences, and cuts their ties to it.
// usage: node bundle.mts PROGRAM TREE
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

interface CondaPackage {
  name: string;
  version: string;
  build: string;
  license: string;
  files: string[];
  extracted_package_dir: string;
}

/** Loaded by name at run time, so ldd does not list them. */
const PLUGINS = ['libtdsodbc.so', 'psqlodbcw.so', 'libtbbmalloc.so.2'];
/** Compiled into the program. */
const HEADER_ONLY = ['cli11', 'cpp-httplib', 'nlohmann_json', 'tomlplusplus'];

const [program, tree] = process.argv.slice(2);
const prefix = process.env.CONDA_PREFIX ?? fail('Run this with ./dev package.');

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

/** All but the C library, which is the machine's. */
function librariesOf(files: string[]): string[] {
  const listing = execFileSync('ldd', files, { encoding: 'utf8' });
  if (listing.includes('not found')) fail(`A library is missing:\n${listing}`);
  const found = [...listing.matchAll(/ => (.+) \(0x/g)].map((match) => path.normalize(match[1]));
  return [...new Set(found)].filter((file) => file.startsWith(`${prefix}/`));
}

/**
 * Rewrites each C string that holds one of the paths, and pads it with zeros, as conda did to put the path there.
 * The libraries read settings and load code from these paths, so the new ones are all in folders that only root writes.
 */
function relocate(file: string, moves: Record<string, string>): void {
  const bytes = fs.readFileSync(file);
  for (const [from, to] of Object.entries(moves)) {
    for (let start = bytes.indexOf(from); start >= 0; start = bytes.indexOf(from, start + 1)) {
      const end = bytes.indexOf(0, start);
      const text = bytes.toString('utf8', start, end).replaceAll(from, () => to);
      if (Buffer.byteLength(text) > end - start) fail(`There is no room for '${text}' in ${file}.`);
      bytes.fill(0, start, end).write(text, start);
    }
  }
  fs.writeFileSync(file, bytes);
}

function copyBinary(from: string, folder: string, moves: Record<string, string>): void {
  const to = path.join(tree, folder, path.basename(from));
  fs.mkdirSync(path.dirname(to), { recursive: true });
  execFileSync('strip', ['--strip-debug', '-o', to, fs.realpathSync(from)]);
  fs.chmodSync(to, folder === 'bin' ? 0o755 : 0o644);
  relocate(to, moves);
}

function installedPackages(): CondaPackage[] {
  const folder = path.join(prefix, 'conda-meta');
  const records = fs.readdirSync(folder).filter((name) => name.endsWith('.json'));
  return records.sort().map((name) => JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')) as CondaPackage);
}

function licenseFolder(owner: CondaPackage): string {
  const folder = path.join(owner.extracted_package_dir, 'info/licenses');
  if (fs.existsSync(folder)) return folder;
  fail(`The licence of ${owner.name} is not in conda's cache. Remove ${prefix}, so that ./dev creates it again.`);
}

function copyLicenses(libraries: string[]): void {
  const installed = installedPackages();
  const named = (name: string): CondaPackage =>
    installed.find((one) => one.name === name) ?? fail(`${name} is not installed.`);
  const ownerOf = (library: string): CondaPackage => {
    const file = path.relative(prefix, fs.realpathSync(library));
    return installed.find((one) => one.files.includes(file)) ?? fail(`No package owns ${library}.`);
  };
  const owners = new Set([...libraries.map(ownerOf), ...HEADER_ONLY.map(named)]);
  const folder = path.join(tree, 'share/doc/cubekiln/licenses');
  const rows: string[] = [];
  for (const owner of installed.filter((one) => owners.has(one))) {
    const to = path.join(folder, owner.name);
    if (owner.license.includes('GCC-exception')) {
      // GCC's packages hold only the exception, and not the licence that it amends.
      const exception = owner.files.filter((file) => file.startsWith('share/licenses/'));
      const license = path.join(licenseFolder(named('binutils_impl_linux-64')), 'COPYING3');
      for (const file of [license, ...exception.map((file) => path.join(prefix, file))]) {
        fs.cpSync(file, path.join(to, path.basename(file)));
      }
    } else {
      fs.cpSync(licenseFolder(owner), to, { recursive: true, dereference: true });
    }
    rows.push(`| ${owner.name} | ${owner.version} | ${owner.build} | ${owner.license} |\n`);
  }
  execFileSync('chmod', ['-R', 'a=rX,u+w', folder]);
  const preface = fs.readFileSync(path.join(import.meta.dirname, 'licenses.md'), 'utf8');
  fs.writeFileSync(path.join(folder, 'README.md'), preface + rows.join(''));
}

const plugins = PLUGINS.map((name) => path.join(prefix, 'lib', name));
const libraries = [...new Set([...plugins, ...librariesOf([program, ...plugins])])];
copyBinary(program, 'bin', { [`${prefix}/lib`]: '$ORIGIN/../lib' });
for (const library of libraries) {
  copyBinary(library, 'lib', {
    [`${prefix}/etc`]: '/etc',
    // The distribution's openssl.cnf is for another OpenSSL, and may name modules that ours cannot load.
    [`${prefix}/ssl`]: '/etc/cubekiln/ssl',
    [prefix]: '/usr/lib/cubekiln',
    // Kerberos's default client keytab, which conda leaves where its builder had it.
    '/opt/conda/var': '/etc',
  });
}
copyLicenses(libraries);
