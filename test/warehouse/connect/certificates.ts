import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync } from "node:fs";
import { join } from "node:path";

/** Two authorities, `ca` and `other`; from `ca`, `server` for localhost and `client` for the role by_cert. */
export function makeCertificates(folder: string) {
  const openssl = (command: string) => execFileSync("openssl", command.split(" "), { cwd: folder, stdio: "pipe" });
  const make = (name: string, rest: string) =>
    openssl(
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key -out ${name}.crt ${rest}`,
    );
  make("ca", "-subj /CN=ca");
  make("other", "-subj /CN=other");
  make("server", "-subj /CN=localhost -addext subjectAltName=DNS:localhost -CA ca.crt -CAkey ca.key");
  make("client", "-subj /CN=by_cert -CA ca.crt -CAkey ca.key");
  openssl("pkey -in client.key -aes128 -passout pass:unlock -out locked.key");
  copyFileSync(join(folder, "client.key"), join(folder, "exposed.key"));
  chmodSync(join(folder, "exposed.key"), 0o644);
}
