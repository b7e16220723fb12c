// A fake GitHub for the real `gh`: as much of the GraphQL API as `gh pr list` and `gh pr create` use.
// Unlike GitHub, it accepts a second request for a branch, so that only Troupe stands in the way of one.
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { Journal, type WaitOptions } from "./journal.ts";
import { findProgram, quoted, writeScript } from "./programs.ts";
import { sendJson, serve } from "./serve.ts";

/** The one host to which `gh` speaks plain HTTP. */
export const GITHUB_HOST = "github.localhost";
export const GITHUB_TOKEN = "sandbox-token";

export interface PullRequest {
  /** `<owner>/<name>`. */
  repository: string;
  base: string;
  head: string;
  title: string;
  body: string;
  url: string;
}

export interface GitHub {
  pullRequests: PullRequest[];
  waitFor(matches: (request: PullRequest) => unknown, options?: WaitOptions): Promise<PullRequest>;
  /** The next request is stored, and never answered. */
  loseNextAnswer(): void;
  /** Puts a `gh` in this folder: the real one, which can then reach only this server. */
  addGh(folder: string): void;
  close(): Promise<void>;
}

interface Variables {
  owner?: string;
  name?: string;
  repo?: string;
  headBranch?: string;
  input: { repositoryId: string; baseRefName: string; headRefName: string; title: string; body: string };
}

/** `commitOf` gives the commit of a branch that has been pushed. */
export async function startGitHub(
  commitOf: (repository: string, branch: string) => string | undefined,
): Promise<GitHub> {
  const journal = new Journal<PullRequest>("the pull requests", ({ url, head }) => `${url} ${head}`);
  let losesAnswer = false;

  const nodeOf = ({ repository, base, head, url }: PullRequest): object => ({
    id: url,
    url,
    state: "OPEN",
    baseRefName: base,
    headRefName: head,
    headRefOid: commitOf(repository, head),
    isCrossRepository: false,
  });

  function list({ owner, repo, headBranch }: Variables): object {
    const nodes = journal.entries
      .filter(({ repository }) => repository === `${owner}/${repo}`)
      .filter(({ head }) => head === (headBranch ?? head))
      .map(nodeOf);
    const pullRequests = { totalCount: nodes.length, nodes, pageInfo: { hasNextPage: false } };
    return { data: { repository: { pullRequests } } };
  }

  function describe({ owner, name }: Variables): object {
    const about = { id: `${owner}/${name}`, name, owner: { login: owner }, viewerPermission: "WRITE" };
    return { data: { repository: { ...about, defaultBranchRef: { name: "trunk" } } } };
  }

  function create({ input }: Variables): object {
    const { repositoryId: repository, baseRefName: base, headRefName: head, title, body } = input;
    const missing = [base, head].find((branch) => !commitOf(repository, branch));
    if (missing) return { errors: [{ type: "UNPROCESSABLE", message: `${missing} must be a branch` }] };
    const url = `http://${GITHUB_HOST}/${repository}/pull/${journal.entries.length + 1}`;
    journal.add({ repository, base, head, title, body, url });
    return { data: { createPullRequest: { pullRequest: { id: url, url } } } };
  }

  const operations: Record<string, (variables: Variables) => object> = {
    PullRequestList: list,
    // With a true answer, `gh pr create` would refuse a second request by itself.
    PullRequestForBranch: () => ({ data: { repository: { pullRequests: { nodes: [] } } } }),
    RepositoryInfo: describe,
    PullRequestCreate: create,
  };

  // It is gh's proxy, so a request has a whole URL. Node hangs up on the CONNECT that any HTTPS would need.
  const server = await serve(async (request, response, gone) => {
    if (request.url !== `http://api.${GITHUB_HOST}/graphql`) throw new Error(`gh asked for ${request.url}`);
    if (request.headers.authorization !== `token ${GITHUB_TOKEN}`)
      return sendJson(response, 401, { message: "Bad credentials" });
    const { query, variables } = (await json(request)) as { query: string; variables: Variables };
    const operation = operations[/(?:query|mutation) (\w+)/.exec(query)?.[1] ?? ""];
    if (!operation) throw new Error(`The fake GitHub does not know ${query}`);
    const answer = operation(variables);
    if (operation !== create || !losesAnswer) return sendJson(response, 200, answer);
    losesAnswer = false;
    await once(gone, "abort");
  });

  return {
    pullRequests: journal.entries,
    waitFor: (matches, options) => journal.waitFor(matches, options),
    loseNextAnswer: () => void (losesAnswer = true),
    addGh: (folder) =>
      writeScript(folder, "gh", [
        `export HTTP_PROXY=${server.url} HTTPS_PROXY=${server.url} NO_PROXY= no_proxy=`,
        "export GH_TELEMETRY=false GH_NO_UPDATE_NOTIFIER=1",
        `exec ${quoted(findProgram("gh"))} "$@"`,
      ]),
    close: server.close,
  };
}
