//! Validates a command-line member.

use super::agent_id::member_folder;
use super::spec::MemberSpec;
use super::validate::Validator;
use crate::base::name::Name;
use crate::base::shape::join;
use crate::base::text::quoted;
use crate::protocol::{CliKind, CliLaunch};

impl Validator<'_> {
    pub(super) fn cli(
        &mut self,
        at: &str,
        seat: (&Name, &Name),
        kind: CliKind,
        spec: &MemberSpec,
    ) -> CliLaunch {
        for (key, is_set) in [("tools", spec.tools.is_set()), ("host_skills", spec.host_skills.is_some())] {
            if is_set {
                let message = "A command-line member has its program's own, and none of the host's. Remove this, \
                               and use cli_options.";
                self.error(&join(at, key), message);
            }
        }
        let options = spec.cli_options.clone().unwrap_or_default();
        if let Some(bypass) = options.extra_args.iter().find(|arg| bypasses_permissions(kind, arg)) {
            let message = format!(
                "{} lets the member do anything that the gateway's user can, for anyone who may start a run. \
                 Prefer \"edit\", or arguments that allow single commands.",
                quoted(bypass)
            );
            self.warn(&format!("{at}.cli_options.extra_args"), message);
        }
        if options.env.iter().any(|name| name.is_empty() || name.contains('=')) {
            let message =
                "Give only the names of variables. Their values come from the gateway's environment.";
            self.error(&format!("{at}.cli_options.env"), message);
        }
        let fallbacks =
            spec.model.as_ref().and_then(|model| model.fallbacks.clone()).filter(|it| !it.is_empty());
        if fallbacks.is_some() && kind != CliKind::Claude {
            let message = format!(
                "{} has no option for fallback models. Remove this: the member then waits when its model is at a limit.",
                kind.command()
            );
            self.error(&format!("{at}.model.fallbacks"), message);
        }
        let is_filled = |text: &String| !text.trim().is_empty();
        CliLaunch {
            kind,
            command: options.command.filter(is_filled).unwrap_or_else(|| kind.command().to_owned()),
            model: spec.model.as_ref().and_then(|model| model.primary.clone()),
            fallbacks,
            folder: member_folder(seat.0, seat.1),
            cwd: options.cwd.filter(is_filled),
            thinking: options.thinking,
            verbose: options.verbose,
            edit: options.edit,
            trust_folder: options.trust_folder,
            extra_args: options.extra_args,
            env: options.env,
        }
    }
}

/// A value may be an argument of its own or follow an equals sign, so parts of arguments count.
fn bypasses_permissions(kind: CliKind, arg: &str) -> bool {
    let marks = ["dangerously-", "bypassPermissions", "danger-full-access", "yolo"];
    marks.iter().any(|mark| arg.contains(mark)) || (kind == CliKind::Gemini && arg == "-y")
}
