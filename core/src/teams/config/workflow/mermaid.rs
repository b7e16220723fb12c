//! A team's stages as a Mermaid flowchart.

use super::gates::Approver;
use super::stages::Stage;
use crate::base::text::one_line;
use crate::teams::config::Team;

impl Team {
    /// None for a team with no template.
    pub fn mermaid(&self) -> Option<String> {
        let stages = &self.workflow.stages;
        stages.first()?;
        let mut lines =
            vec!["flowchart LR".to_owned(), format!("    %% Team {}", escaped(self.name.as_str()))];
        lines.extend(
            stages.iter().enumerate().map(|(place, stage)| format!("    s{place}{}", self.node(stage))),
        );
        for (place, stage) in stages.iter().enumerate() {
            lines.extend(stage.depends_on.iter().map(|earlier| format!("    s{earlier} --> s{place}")));
            let redone =
                stage.on_failure.as_ref().and_then(|name| stages.iter().position(|it| it.name == *name));
            lines.extend(redone.map(|redone| format!("    s{place} -. fails .-> s{redone}")));
        }
        Some(lines.join("\n"))
    }

    fn node(&self, stage: &Stage) -> String {
        let approver = self.workflow.completion_of(Some(&stage.name)).and_then(|gate| gate.keeper());
        let lines = [
            Some(stage.name.to_string()),
            stage.role.as_ref().filter(|_| stage.run.is_none()).map(|(_, member)| format!("by {member}")),
            stage.run.as_ref().map(|run| format!("runs {}", run.command.join(" "))),
            stage.for_each.as_ref().map(|list| format!("for each of {}", list.source)),
            stage.when.as_ref().map(|when| format!("when {}", when.source)),
            approver.map(|approver| match approver {
                Approver::Human => "a person approves".to_owned(),
                Approver::Member(name) => format!("{name} approves"),
            }),
        ];
        let label =
            Vec::from_iter(lines.iter().flatten().map(|line| escaped(&one_line(line, 100)))).join("<br>");
        match (&stage.for_each, &stage.run) {
            (Some(_), _) => format!("[[\"{label}\"]]"),
            (None, Some(_)) => format!("[/\"{label}\"/]"),
            (None, None) => format!("[\"{label}\"]"),
        }
    }
}

fn escaped(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " ._-,=!()[]/'".contains(c);
    text.chars().map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) }).collect()
}
