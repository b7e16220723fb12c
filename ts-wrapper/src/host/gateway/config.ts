// The host's config: the live one in the gateway, and the file for setup.
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { ConfigFile } from "../../service/ports.ts";
import { channelRules } from "./channel-rules.ts";

export function liveConfig(api: OpenClawPluginApi): OpenClawConfig {
  return api.runtime.config.current() as OpenClawConfig;
}

/** The live config without the defaults that the host fills in, such as a price of 0. */
export async function writtenConfig(): Promise<OpenClawConfig> {
  // It is slow to load, and no command needs it.
  const { getRuntimeConfigSourceSnapshot } = await import("openclaw/plugin-sdk/runtime-config-snapshot");
  return getRuntimeConfigSourceSnapshot() ?? {};
}

/** `abilitiesOf` says what the host can do on each platform, which only a gateway needs. */
export function troupeConfig(
  api: OpenClawPluginApi,
  abilitiesOf?: (cfg: OpenClawConfig) => object,
): () => object {
  let whole: OpenClawConfig | undefined;
  let parts = {};
  return () => {
    const current = liveConfig(api);
    if (current === whole) return parts;
    whole = current;
    const {
      agents,
      bindings,
      channels,
      commands,
      diagnostics,
      models,
      session,
      skills,
      surfaces,
      tools,
      plugins,
    } = current;
    const latest = {
      agents,
      bindings,
      channels: channelRules(channels),
      commands: { allowFrom: commands?.allowFrom, ownerAllowFrom: commands?.ownerAllowFrom },
      diagnostics: { enabled: diagnostics?.enabled },
      // Only the providers' ids, since their settings hold secrets.
      models: { providers: Object.fromEntries(Object.keys(models?.providers ?? {}).map((id) => [id, {}])) },
      platforms: abilitiesOf?.(current),
      session,
      skills: { load: { extraDirs: skills?.load?.extraDirs } },
      surfaces,
      tools,
      plugins: { entries: { troupe: plugins?.entries?.troupe } },
    };
    if (JSON.stringify(latest) !== JSON.stringify(parts)) parts = latest;
    return parts;
  };
}

/** The config file as far as it can be read, with what the host finds wrong in it. */
export async function inspectConfig(): Promise<{ config: object; faults: string[] }> {
  const host = await import("openclaw/plugin-sdk/config-mutation");
  const { snapshot } = await host.readConfigFileSnapshotForWrite();
  const issues = snapshot.valid ? [] : snapshot.issues;
  return {
    config: snapshot.sourceConfig,
    faults: issues.map(({ path, message }) => `${path || snapshot.path}: ${message}`),
  };
}

export async function configFile(): Promise<ConfigFile> {
  // Only setup needs this large module.
  const host = await import("openclaw/plugin-sdk/config-mutation");
  return {
    async read() {
      const { snapshot } = await host.readConfigFileSnapshotForWrite();
      if (!snapshot.valid) throw new Error(`${snapshot.path} is not valid. Run: openclaw config validate`);
      const { sourceConfig, parsed, authoredConfig, hash } = snapshot;
      return { config: sourceConfig, written: parsed, authored: authoredConfig, hash };
    },
    async write(config, removedAgents, hash) {
      await host.mutateConfigFile({
        baseHash: hash,
        afterWrite: { mode: "auto" },
        writeOptions: { allowedAgentRosterRemovals: removedAgents },
        mutate(draft) {
          for (const key of Object.keys(draft)) if (!(key in config)) Reflect.deleteProperty(draft, key);
          Object.assign(draft, config);
        },
      });
    },
  };
}
