// Brings a merge and a shipment to the moment at which a crash is worst, and checks them after the restart.
import assert from "node:assert/strict";
import { branchOf, exec, handIn } from "./coding.ts";
import { github, heldGit, site } from "./projects.ts";
import { order, play } from "./script.ts";
import { completed, posted, rpc, runIn, say, timesEnded, turnsOf } from "./world.ts";

/** It appends, so work that is done twice shows. */
async function addPage(page) {
  play("fixer", (turn) => [exec(`echo ${page} >> pages.txt`), handIn(turn)][turn.step]);
  return runIn(await say(order("fixer", `Add the ${page} page`, "site"), /^(Started|Refused)/));
}

/** Comes back when the branch has moved, and git has not yet said so. */
export async function stallMerging() {
  const owners = site.ownersState();
  const [git, run] = await Promise.all([heldGit.holdNextMove(), addPage("contact")]);
  const steps = site.steps(branchOf(run));
  assert.equal(steps.length, 1);
  const board = await rpc.chat("agent:main:board", `/team status ${run}`);
  assert.match(board, /^t\d+ (?!COMPLETED)/m);
  return { git, run, steps, owners };
}

export async function assertMergedOnce({ git, run, steps, owners }) {
  const { text } = await completed(run);
  assert.ok(git.closed, "the git that was held ended with the gateway");
  assert.match(text, /1 file changed \(\+1 -0\).*verify \(grep home pages\.txt\) passed/s);
  assert.doesNotMatch(text, /not merged|Someone/);
  assert.deepEqual(site.steps(branchOf(run)), steps);
  assert.equal(site.git("show", `${branchOf(run)}:pages.txt`), "home\ncontact");
  assert.deepEqual([turnsOf(run).length, timesEnded(run)], [1, 1]);
  assert.deepEqual(site.worktrees(), [site.path]);
  assert.deepEqual(site.ownersState(), owners);
}

/** Comes back when GitHub has the pull request, and gh has had no answer. */
export async function stallShipping() {
  const run = await addPage("about");
  await completed(run);
  github.loseNextAnswer();
  await say(`/team ship ${run}`, /^Pushing/);
  return github.waitFor(({ head }) => head === branchOf(run));
}

export async function assertShippedOnce(request) {
  const { text } = await posted(new RegExp(`Pushed ${request.head}|${request.head} was not pushed`));
  assert.deepEqual(
    github.pullRequests.filter(({ head }) => head === request.head),
    [request],
  );
  assert.ok(text.endsWith(`Its pull request is ${request.url}`), text);
  assert.equal(request.repository, "acme/site");
}
