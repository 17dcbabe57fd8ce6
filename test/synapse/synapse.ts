import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Teardown } from "../../src/util/teardown.ts";
import { startDaemon } from "../support/daemon.ts";
import { freePort } from "../support/ports.ts";

/** Delete it to get Debian's latest Synapse. */
const ROOT = join(tmpdir(), "threadcast-synapse");
const NO_LIMIT = { per_second: 1000, burst_count: 1000 };

/** Vitest's global setup. */
export function setup() {
  execFileSync("sh", [join(import.meta.dirname, "install.sh"), ROOT], { stdio: "inherit" });
  const packages = readdirSync(join(ROOT, "usr/lib/python3/dist-packages"));
  console.log(`Synapse ${packages.join(" ").match(/matrix_synapse-(\S+)\.\w+-info/)?.[1]}`);
}

/** A new homeserver that talks to nobody but its clients on loopback. */
export function startSynapse({ isLimited }: { isLimited: boolean }) {
  return Teardown.around(async (teardown) => {
    const [folder, port] = [mkdtempSync(join(tmpdir(), "threadcast-homeserver-")), await freePort()];
    teardown.add(() => rmSync(folder, { recursive: true }));
    const [config, key] = [join(folder, "homeserver.yaml"), join(folder, "signing.key")];
    writeFileSync(key, `ed25519 test ${randomBytes(32).toString("base64").replace("=", "")}`);
    const settings = {
      server_name: "localhost",
      signing_key_path: key,
      media_store_path: join(folder, "media"),
      database: { name: "sqlite3", args: { database: ":memory:" } },
      listeners: [{ port, bind_addresses: ["127.0.0.1"], type: "http", resources: [{ names: ["client"] }] }],
      // By default it would reach other servers, a public key server and push gateways.
      report_stats: false,
      trusted_key_servers: [],
      federation_domain_whitelist: [],
      url_preview_enabled: false,
      push: { enabled: false },
      enable_registration: true,
      enable_registration_without_verification: true,
      macaroon_secret_key: randomBytes(32).toString("hex"),
      bcrypt_rounds: 4,
      rc_registration: NO_LIMIT,
      ...(!isLimited && {
        rc_message: NO_LIMIT,
        rc_room_creation: NO_LIMIT,
        rc_joins: { local: NO_LIMIT },
        rc_invites: { per_room: NO_LIMIT, per_user: NO_LIMIT, per_issuer: NO_LIMIT },
      }),
    };
    writeFileSync(config, JSON.stringify(settings)); // JSON is YAML too.

    // Its Python needs the C library that came with it, and none of this process's variables.
    const libraries = join(
      ROOT,
      "usr/lib",
      readdirSync(join(ROOT, "usr/lib")).find((name) => name.endsWith("-linux-gnu")),
    );
    const loader = join(
      libraries,
      readdirSync(libraries).find((name) => name.startsWith("ld-linux")),
    );
    const python = ["-i", `PYTHONHOME=${ROOT}/usr`, loader, "--library-path", libraries, `${ROOT}/usr/bin/python3`];
    await startDaemon("env", [...python, "-m", "synapse.app.homeserver", "-c", config], port, (stop) =>
      teardown.add(stop),
    );
    return { url: `http://127.0.0.1:${port}`, close: () => teardown.run() };
  });
}
