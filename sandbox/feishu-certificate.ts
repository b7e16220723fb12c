// The host takes only an https:// domain for Feishu, so its fake needs a certificate.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export interface Certificate {
  key: Buffer;
  cert: Buffer;
  /** For the `NODE_EXTRA_CA_CERTS` of the one process that is to trust it. */
  path: string;
  remove: () => void;
}

/** A new one for 127.0.0.1, good for two days. Its key is kept only in memory. */
export async function makeCertificate(): Promise<Certificate> {
  const folder = mkdtempSync(join(tmpdir(), "troupe-feishu-"));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  process.once("exit", remove);
  const [keyPath, path] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  await promisify(execFile)("openssl", [
    ...["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", "/CN=Fake Feishu"],
    ...["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", keyPath, "-out", path],
  ]);
  const key = readFileSync(keyPath);
  rmSync(keyPath);
  return { key, cert: readFileSync(path), path, remove };
}
