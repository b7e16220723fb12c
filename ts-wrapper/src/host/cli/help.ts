// What `--help` says below each command's options. It is Markdown, since the reference is made from it too.

export const DETAILS: Record<string, string> = {
  troupe: `
Use these commands on the gateway's machine and as its user, since they read its state folder.
Where one takes a run, the id of one of its tasks will do. An error goes to stderr, and the exit
code is then 1.

\`run\`, \`team\`, \`ship\`, \`prune\` and the actions of \`schedules\` act as the operator. They need the
scope \`operator.admin\`, and a team's \`requesters\` does not apply to them. All but
\`prune --dry-run\` refuse to run in an agent's \`exec\` tool, a command-line member's shell or a
\`verify\` command. That stops a mistake, but not an agent that is set on it: whoever can read
\`openclaw.json\` has the gateway's token.

Control characters in agents' text are replaced, and colours are dropped. \`--json\` has the exact
text, and so has a result that goes to a file or a pipe. In JSON, times are milliseconds since
1970, and later releases may add fields.`,

  init: `
It shows one change to \`openclaw.json\`, which holds the starter and its setup, asks, and writes
it. Where there is no terminal it needs \`--yes\`. A team or section that you already have stays
as it is, except that \`--project\` adds a project to it. Nothing is written if the result would
have an error. Paths in a \`--from\` file start at the host's state folder.

The starters are:

- \`software\`: a lead plans, a developer builds and tests, and a reviewer approves each task. It
  offers the repository that you are in, but never your home folder or an agent's workspace.
- \`research\`: a lead splits the question, the parts are researched at once, a checker opens the
  sources, and the lead writes the answer.
- \`writing\`: an outline, a draft, a review and a polish.
- \`room\`: your agents answer in order in every group chat, and can hand work to each other.`,

  setup: `
It shows a change to \`openclaw.json\`, asks, and writes it. Run it again whenever members or
agents change. A running gateway takes the change in without a restart, though its channels may
reconnect. The host reloads no plugin while an agent is in a turn, so setup waits up to about
two minutes for a quiet moment.

It writes:

- An agent \`at--TEAM--MEMBER\` for each member without \`agent\` or \`cli\`, with its model, tools,
  skills and workspace.
- \`troupe\` in the tool allowlists, the sandbox's too, of each member and each agent that
  \`requesters\` names.
- \`troupe\` in the global \`tools.allow\`, if there is one. Each agent that no team names then gets
  a \`tools.deny\` entry for what it would gain.
- \`troupe\` in \`tools.subagents.tools.allow\`, but only if no other agent's subagents gain by
  that.
- \`hooks.allowConversationAccess\`, with which Troupe adds to prompts and sees turns end.
- For a member with no tools, \`llm.allowAgentIdOverride\`, and its fallback models in
  \`llm.allowedModels\`.
- For \`dynamic.models\`, \`subagent.allowModelOverride\` and \`subagent.allowedModels\`.
- For \`handoff\`, \`team_handoff\` in the global and the subagents' allowlists, and in those of its
  agents.
- For \`turns\`, \`agents.defaults.silentReply.group: "allow"\`, so that a bot can pass. That
  applies to every group.

It never takes an entry of yours off a deny list. \`--remove\` keeps runs, memory and workspaces,
any value that you have changed since, and a generated agent that you gave settings or a
binding.

\`--custom-plugin-ui\` sets \`gateway.controlUi.experimental.customPlugins\`, which \`--yes\` never
does. On a terminal, \`setup\` and \`init\` ask about it until it is in your config, so set it to
\`false\` to decline for good.`,

  doctor: `
It changes nothing, and works with or without a running gateway. A stopped gateway is a warning,
so use \`--strict\` for monitoring.`,

  import: `
It shows what it will add, drop and change, asks, and goes on to setup. Import before
\`openclaw plugins uninstall\` or \`openclaw doctor --fix\`, which delete the old plugins' config.
It is safe to run again, and then takes only what is new or fixed.

\`--json\` never asks, so add \`--yes\` or \`--dry-run\`. It prints:

- \`written\`: whether anything was stored.
- \`added\`: the new parts of Troupe's config, such as \`teams.dev\`.
- \`memory\`: for each \`team\`, the numbers of new \`entries\`, \`documents\` and \`learnings\`, and of
  those \`imported_before\`.
- \`kept\`, \`dropped\`, \`failed\` and \`differences\`: what Troupe already has, what has no place in
  it, what is left out for a fault, and what now works otherwise. Each is a list of
  \`{subject, text}\`.
- \`disable\` and \`next\`: the old plugins that are still enabled, and the commands to run
  afterwards.

Exit codes:

- 0: All went well.
- 1: The import or the setup could not finish.
- 2: Something was left out for a fault.`,

  run: `
It needs a running gateway. Progress and the cost go to stderr, the result goes to stdout, and
nothing is posted in a chat. Ctrl-C leaves the run going, and so does closing the terminal.
\`openclaw troupe team stop RUN\` cancels it. If the gateway stops, the command waits for it to
come back.

On a terminal it shows each question, approval or pause, and asks you. A no cancels a run that
has paused for its turns, its restarts or its own budget, and leaves any other paused run
waiting. Without a terminal it prints the command to use, and keeps waiting.

- \`--input\`: the value is all that follows the first \`=\`, and may be empty. Write a list or an
  object as JSON. A name that is given twice is refused.
- \`--attach\`: the gateway copies the file before the run starts, so it must be able to read that
  path. A pipe will not do.
- \`--key\`: a script can safely try again with the same key, and gets the result if that run has
  ended. A repeat with a new or changed attachment is refused.
- \`--out\`: however the run ends, its result and its completed tasks' files and documents are
  saved. A file whose name is taken gets a number, unless it is there already byte for byte. A
  file that may not leave does not change the exit code. It cannot go with \`--detach\`.
- \`--json\`: it prints the run, as a \`Run\` view. With \`--out\` that has \`saved\`, with \`files\`
  (\`path\`, \`instead_of\`, \`was_there\`), \`left_out\` and \`failed\`.

Exit codes:

- 0: The run completed, or with \`--detach\`, started.
- 1: It could not start, or there is no such run. If the gateway gave no answer, look in \`runs\`
  before you try again.
- 2: It failed.
- 3: It was canceled, by a person, a timeout or another limit.
- 4: Its state could no longer be read. It may still be under way.
- 5: It completed, but \`--out\` could not save all of its files.
- 130: You pressed Ctrl-C.`,

  watch: `
It does for a run that has already started, from a chat too, what \`run\` does for a new one. It
needs no running gateway to show a run that has ended. The exit codes are those of \`run\`.`,

  team: `
It needs a running gateway. An ended run that you resume here reports to no chat, so follow it
with \`watch\`.`,

  diff: `
Only the patch goes to stdout. Stderr says if it is cut, or lacks the bytes of a file that is
binary or not UTF-8.`,

  ship: `
It needs a running gateway, and waits until the branch is pushed. It pushes to the base's
\`pushRemote\`, else to \`remote.pushDefault\`, else to \`origin\`, and opens the pull request in that
repository with \`gh\`. It uses the gateway user's logins, never prompts and never forces. If the
branch has a pull request already, it gives you that one.

Exit codes:

- 0: The branch was pushed.
- 1: The command was refused.
- 2: Nothing was pushed.
- 4: The run's state could no longer be read.
- 130: You pressed Ctrl-C.`,

  status: `
Times are local. \`TASKS\` is those that are completed, out of all, and \`COST\` is that of the
turns that have ended. With \`--json\`, the reply has \`gateway\` (\`running\`, \`pid\`), \`unposted\` for
the posts that have failed, and:

- By itself: \`teams\`, \`runs\`, \`switches\` and \`chains\`.
- For a team: \`team\`, which is null if it has left the config, and \`runs\`.
- For a run: \`run\` and \`tasks\`. Unlike the table, that has every item of a long list.`,

  show: `
With \`--json\` it prints an \`Attempts\` view.`,

  runs: `
With \`--json\` it prints \`runs\`, whose long texts are cut, and \`next\`, which is the next page's
\`--before\` or null.`,

  schedules: `
A schedule is \`active\`, \`working\`, \`paused\`, \`disabled\` by an error in its config, or
\`not loaded\` by a gateway yet. Its next time is in its own time zone. \`resume\` and \`run\` need a
running gateway. \`pause\` does not, and keeps the schedule from catching up at the next start.

With \`--json\` it prints \`gateway\` and \`schedules\`, or after an action, that one schedule.`,

  costs: `
Amounts are in US dollars, and another month is shown without budgets. \`CACHED\` is the part
of \`TOKENS\` that was read from a provider's cache. A price that is not known is shown as
\`unknown\`, never as 0, and a sum that lacks one says \`at least\`. Only teams' turns are counted:
not chats, hand-offs, or the agent that starts a run.

With \`--json\` it prints a \`Costs\` view.`,

  backup: `
It checks the database, and copies it as it is at one moment to a file that only you can read.
The gateway may go on working meanwhile. The copy has runs, memory, documents, the activity log,
switches and hand-offs. It lacks \`openclaw.json\`, \`setup.json\`, workspaces, logs, runs' and
hand-offs' files, and the host's own sessions.

With \`--json\` it prints \`file\` and \`bytes\`.`,

  prune: `
It counts the runs that ended before then, and the ended chains of hand-offs that began before
then, and asks. \`0d\` takes all that has ended. A run goes with its tasks, turns, briefings,
activity and Troupe's copies of its files, and can no longer be resumed. A run that is in its
last turn, or still has a notice to deliver, stays. So do memory, documents, learnings and
branches.

It also removes the worktrees that ended runs have left, whatever their age. Work that exists
nowhere else is first put on a branch. If a worktree has to stay, it says why and exits with 1.

The database reuses the space, and does not shrink. To shrink it, stop the gateway, make a
backup and restore that.

With \`--json\` it prints \`before\`, \`dry_run\`, the numbers of \`runs\` and \`chains\`, and \`worktrees\`
(\`folder\`, \`kept\`, \`left\`).`,
};
