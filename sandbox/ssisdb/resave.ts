import { strToU8, unzipSync, zipSync } from 'fflate';
import { randomUUID } from 'node:crypto';
import { decodeText } from '../../core/files/text';
import { MANIFEST_FILE } from '../../core/packages/ispac';

const STAMPS = /\s+DTS:(ProtectionLevel|VersionGUID|LastModifiedProductVersion)="[^"]*"/g;

function resavedPackage(text: string): string {
  const stamps = `DTS:LastModifiedProductVersion="15.0.0.0" DTS:ProtectionLevel="5" DTS:VersionGUID="{${randomUUID().toUpperCase()}}"`;
  return text.replace(
    /<DTS:Executable\b((?:[^>"]|"[^"]*")*)>/,
    (_, rest: string) => `<DTS:Executable ${stamps}${rest.replace(STAMPS, '')}>`,
  );
}

function resavedManifest(text: string): string {
  if (text.startsWith('<?xml')) throw new Error(`${MANIFEST_FILE} starts with an XML declaration.`);
  return text.replace(/(SSIS:ProtectionLevel=")\w+/, '$1ServerStorage');
}

/** A real catalog loads each package and saves it again, so what it keeps is never what it was sent. */
export function resaved(stream: Uint8Array): Uint8Array {
  const members = unzipSync(stream);
  for (const [name, bytes] of Object.entries(members)) {
    const resave = name === MANIFEST_FILE ? resavedManifest : /\.dtsx$/i.test(name) && resavedPackage;
    if (resave) members[name] = strToU8(resave(decodeText(bytes, name)));
  }
  return zipSync(members, { level: 1 });
}
