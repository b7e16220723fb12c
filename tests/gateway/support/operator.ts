// What the person who runs a gateway does to it.
import { connect } from "../../../sandbox/rpc.ts";
import { TARBALL } from "../../../scripts/project.ts";

export function installTroupe(gateway) {
  return gateway.install(process.env.TROUPE_DIST || TARBALL);
}

export function configEditor(gateway) {
  /** Does something that changes the config file, and waits until the gateway has taken it in. */
  async function reconfigure(change) {
    const since = gateway.log.length;
    const rpc = await connect(gateway);
    try {
      const outcome = await change();
      if (outcome?.code)
        throw gateway.failure(`The command changed nothing:\n${outcome.stdout}${outcome.stderr}`);
      await gateway.waitForLog(/config change detected/, { since });
      // The log does not say when a change is in force, if it needed nothing reloaded.
      await rpc.waitFor(({ event }) => event === "config.changed");
      return outcome;
    } finally {
      rpc.close();
    }
  }

  /** Edits the config for the length of the test. */
  async function editConfig(t, edit) {
    const before = gateway.readConfig();
    t.after(() => reconfigure(() => gateway.editConfig((config) => replace(config, before))));
    await reconfigure(() => gateway.editConfig(edit));
  }

  return { reconfigure, editConfig };
}

function replace(target, source) {
  for (const key of Object.keys(target)) delete target[key];
  Object.assign(target, source);
}
